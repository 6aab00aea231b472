"""Training the mLSTM to predict the next token, and sampling from it."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from harmonize.authorship.line import make_line
from harmonize.authorship.model import MultiplicativeLSTM, surprises
from harmonize.authorship.tokens import GAPS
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


@torch.no_grad()
def generate(
    model: MultiplicativeLSTM, prompts: np.ndarray, temperatures: np.ndarray, notes: int, rng: Generator
) -> list[np.ndarray]:
    """A line of `notes` notes after each prompt of (prompts, steps, fields); the prompt is not part of it."""
    device = next(model.parameters()).device
    tokens = torch.as_tensor(prompts.swapaxes(0, 1), dtype=torch.int64, device=device)
    place, pitch = prompts[:, -1, 2].astype(np.int64), prompts[:, -1, 1].astype(np.int64)
    stacked = np.zeros(len(prompts), np.int64)

    def sample(logits: Tensor, forbidden: np.ndarray) -> np.ndarray:
        scores = logits.cpu().numpy() / temperatures[:, None] - np.log(rng.standard_exponential(logits.shape))
        return np.where(forbidden, -np.inf, scores).argmax(1)

    state, steps, pitches = None, [], []
    for _ in range(notes):
        *_, state = model.steps(tokens, state)
        gap = sample(model.first_head(state[0]), (stacked >= _LARGEST_CHORD)[:, None] & (GAPS == 0))
        logits = model.predict(state[0], torch.as_tensor(gap, device=device))[1]
        pitch = sample(logits, (gap == 0)[:, None] & (np.arange(logits.shape[1]) < pitch[:, None]))
        place, stacked = place + GAPS[gap], (stacked + 1) * (gap == 0)
        tokens = torch.as_tensor(np.column_stack([gap, pitch, place % 16])[None], device=device)
        steps.append(place)
        pitches.append(pitch)
    return [make_line(*columns) for columns in zip(np.transpose(steps), np.transpose(pitches), strict=True)]
