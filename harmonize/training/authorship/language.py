"""Training the mLSTM to predict the next token, and sampling from it."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from harmonize.authorship.line import PITCHES, make_line
from harmonize.authorship.model import MultiplicativeLSTM, surprises
from harmonize.authorship.recall import MATCH_LENGTHS
from harmonize.authorship.tokens import GAPS, PITCH, PLACE, leap_word
from harmonize.training.loop import Run, Schedule, fit

_VALIDATION_WINDOWS = 256
_LARGEST_CHORD = 8


class Windows:
    """Random stretches of token sequences, each sequence drawn by its weight."""

    def __init__(self, sequences: list[np.ndarray], weights: np.ndarray, length: int) -> None:
        self.sequences, self.chances, self.length = sequences, np.cumsum(weights), length

    def draw(self, count: int, rng: Generator) -> tuple[Tensor, Tensor]:
        """(steps, count, fields), and which of the predictions fall inside a sequence."""
        tokens = np.zeros((self.length, count, self.sequences[0].shape[1]), np.int64)
        inside = np.zeros((self.length, count, 1), bool)
        for column, index in enumerate(np.searchsorted(self.chances, rng.random(count) * self.chances[-1])):
            start = rng.integers(max(len(self.sequences[index]) - self.length, 0) + 1)
            window = self.sequences[index][start : start + self.length]
            tokens[: len(window), column], inside[: len(window), column] = window, True
        return torch.from_numpy(tokens), torch.from_numpy(inside[1:])


def train_language_model(
    run: Run, model: MultiplicativeLSTM, schedule: Schedule, training: Windows, validation: Windows
) -> dict[str, float]:
    def mean_surprise(tokens: Tensor, inside: Tensor) -> Tensor:
        tokens, inside = tokens.to(run.device), inside.to(run.device)
        return (surprises(model(tokens)[1], tokens) * inside).sum() / inside.sum()

    @torch.no_grad()
    def validate() -> dict[str, float]:
        return {
            "nats_per_step": round(
                mean_surprise(*validation.draw(_VALIDATION_WINDOWS, np.random.default_rng(0))).item(), 4
            )
        }

    fit(
        run,
        "authorship",
        model,
        schedule,
        lambda _, rng: mean_surprise(*training.draw(schedule.batch, rng)),
        validate,
        ("model", "training"),
    )
    return validate()


class GrowingLines:
    """The tokens of `recall_tokens`, for many lines that grow a note at a time."""

    def __init__(self, count: int, notes: int) -> None:
        self.words = np.zeros((count, notes), np.int16)
        # How many of the latest words match those that end at each earlier place, counted from 1.
        self.matched = np.zeros((count, notes + 1), np.uint8)
        self.length = 0

    def add(self, gap: np.ndarray, pitch: np.ndarray, place: np.ndarray) -> np.ndarray:
        words, now, rows = self.words, self.length, np.arange(len(gap))
        words[:, now] = gap * PITCHES + pitch
        longer = np.minimum(self.matched[:, :now] + 1, MATCH_LENGTHS[-1])
        self.matched[:, 1 : now + 1] = longer * (words[:, :now] == words[:, now, None])
        strength = np.searchsorted(MATCH_LENGTHS, self.matched.max(1), side="right")
        enough = self.matched[:, now::-1] >= np.array([0, *MATCH_LENGTHS], np.uint8)[strength, None]
        recalled = words[rows, now - enough.argmax(1)]
        leap = leap_word(pitch - words[:, max(now - 1, 0)] % PITCHES)
        self.length += 1
        return np.column_stack([gap, pitch, place % 16, leap, *np.divmod(recalled, PITCHES), strength])


@torch.no_grad()
def generate(
    model: MultiplicativeLSTM, prompts: np.ndarray, temperatures: np.ndarray, notes: int, rng: Generator
) -> list[np.ndarray]:
    """A line of `notes` notes after each prompt of (prompts, steps, note fields); the prompt is not part of it."""
    device = next(model.parameters()).device
    lines = GrowingLines(len(prompts), prompts.shape[1] + notes)
    tokens = torch.as_tensor(np.stack([lines.add(*step) for step in prompts.transpose(1, 2, 0).astype(np.int64)]))
    place, pitch = prompts[:, -1, PLACE].astype(np.int64), prompts[:, -1, PITCH].astype(np.int64)
    stacked = np.zeros(len(prompts), np.int64)

    def sample(logits: Tensor, forbidden: np.ndarray) -> np.ndarray:
        scores = logits.cpu().numpy() / temperatures[:, None] - np.log(rng.standard_exponential(logits.shape))
        return np.where(forbidden, -np.inf, scores).argmax(1)

    state, steps, pitches = None, [], []
    for _ in range(notes):
        tokens = tokens.to(device)
        *_, state = model.steps(tokens, state)
        gap = sample(model.first_logits(state[0], tokens[-1]), (stacked >= _LARGEST_CHORD)[:, None] & (GAPS == 0))
        logits = model.predict(state[0], tokens[-1], torch.as_tensor(gap, device=device))[PITCH]
        pitch = sample(logits, (gap == 0)[:, None] & (np.arange(PITCHES) < pitch[:, None]))
        place, stacked = place + GAPS[gap], (stacked + 1) * (gap == 0)
        tokens = torch.as_tensor(lines.add(gap, pitch, place)[None])
        steps.append(place)
        pitches.append(pitch)
    return [make_line(*columns) for columns in zip(np.transpose(steps), np.transpose(pitches), strict=True)]
