"""Running the network on whole pieces: overlapping windows from many pieces share each batch."""

import math
from collections.abc import Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from harmonize.batches import in_batches, wants_few_shapes
from harmonize.harmony.functions import SPELLED_KEYS, function_meanings
from harmonize.harmony.model import HarmonyTransformer, Logits
from harmonize.harmony.scores import CANDIDATE, LEAST_PROBABILITY, HarmonyScores
from harmonize.harmony.settings import HarmonySettings
from harmonize.harmony.vocabulary import KEY_MINOR, KEY_TONIC, KEYS

_OVERLAP = 1 / 16
_NOT_OWN = -1


class _Window(NamedTuple):
    piece: np.ndarray
    frames: slice
    first: int  # its first token, counted through all the pieces
    low: int
    high: int


def window_starts(tokens: int, window: int) -> list[int]:
    spare = max(tokens - window, 0)
    steps = math.ceil(spare / (window * (1 - _OVERLAP)))
    return [spare * step // max(steps, 1) for step in range(steps + 1)]


def score_harmony(model: HarmonyTransformer, pieces: Sequence[np.ndarray], batch_size: int) -> list[HarmonyScores]:
    """Scores for each array of (features, frames)."""
    sizes = [_window_tokens(model.settings, piece.shape[1]) for piece in pieces]
    scores = {
        size: iter(_score(model, list(compress(pieces, np.equal(sizes, size))), size, batch_size))
        for size in set(sizes)
    }
    return [next(scores[size]) for size in sizes]


def _window_tokens(settings: HarmonySettings, frames: int) -> int:
    """A short piece gets a short window: whole blocks of attention, with some silence to show where it ends."""
    block = math.lcm(settings.near_tokens or settings.window_tokens, settings.pooled_tokens, settings.block_tokens or 1)
    return min((frames // (block * settings.frames_per_token) + 1) * block, settings.window_tokens)


@torch.inference_mode()
def _score(model: HarmonyTransformer, pieces: Sequence[np.ndarray], size: int, batch_size: int) -> list[HarmonyScores]:
    per_token = model.settings.frames_per_token
    firsts = np.cumsum([0, *(math.ceil(piece.shape[1] / per_token) for piece in pieces)])
    windows = []
    for piece, first, tokens in zip(pieces, firsts.tolist(), np.diff(firsts).tolist(), strict=False):
        starts = window_starts(tokens, size)
        # Each window answers for the tokens that are nearer its middle than any other's.
        borders = [0, *((left + size + right) // 2 for left, right in pairwise(starts)), tokens]
        for start, (low, high) in zip(starts, pairwise(borders), strict=True):
            windows.append(
                _Window(
                    piece,
                    slice(start * per_token, (start + size) * per_token),
                    first + start,
                    low - start,
                    high - start,
                )
            )

    def gather(batch: Sequence[_Window]) -> list[np.ndarray]:
        frames = np.zeros((len(batch), pieces[0].shape[0], size * per_token), np.float32)
        places = np.full((len(batch), size), _NOT_OWN, np.int32)
        for row, (piece, taken, first, low, high) in enumerate(batch):
            window = piece[:, taken]
            frames[row, :, : window.shape[1]] = window
            places[row, low:high] = np.arange(first + low, first + high)
        return [frames, places]

    def run(frames: Tensor, places: Tensor) -> tuple[np.ndarray, ...]:
        logits = Logits(*(part.float() for part in model(frames)))
        chords, keys = _probabilities(logits, model.settings)
        own = (places != _NOT_OWN).cpu().numpy()
        by_token = (
            logits.change.view(-1, size, per_token),
            logits.modulation.sigmoid(),
            logits.tones.sigmoid(),
        )
        return *(values.cpu().numpy()[own] for values in by_token), _prune(chords, places), _prune(keys, places)

    batches = in_batches(model, windows, batch_size, gather, run)
    change, modulation, tones, chords, keys = map(np.concatenate, zip(*batches, strict=True))
    by_token = (np.split(values, firsts[1:-1]) for values in (change, modulation))
    return list(
        map(
            HarmonyScores,
            *by_token,
            _by_piece(chords, firsts),
            _by_piece(keys, firsts),
            np.split(tones, firsts[1:-1]),
            strict=True,
        )
    )


def _probabilities(logits: Logits, settings: HarmonySettings) -> tuple[Tensor, Tensor]:
    """Probabilities over the absolute chord and key classes."""
    chords, keys = logits.chord.softmax(2), logits.key.softmax(2)
    if settings.vocabulary == "absolute":
        return chords, keys
    indices = torch.as_tensor([key.index for key in SPELLED_KEYS], device=keys.device)
    keys = keys.new_zeros(*keys.shape[:2], len(KEYS)).index_add_(2, indices, keys)
    key = keys.argmax(2, keepdim=True)
    share, function = chords.topk(16)
    tonic, minor = (torch.as_tensor(table, device=keys.device)[key] for table in (KEY_TONIC, KEY_MINOR))
    meaning = torch.as_tensor(function_meanings(settings.classes), device=keys.device)[minor, function]
    count = len(settings.classes.chords)
    absolute = (meaning[..., 0] + tonic * len(settings.forms)) % count
    chords = keys.new_zeros(*keys.shape[:2], count).scatter_add_(2, absolute, share)
    tonicized = keys.new_zeros(*keys.shape[:2], 12).scatter_add_(2, meaning[..., 1], share / share.sum(2, keepdim=True))
    return chords, (keys[..., None] * tonicized[..., None, :]).flatten(2)


def _prune(probability: Tensor, places: Tensor) -> np.ndarray:
    """The likely classes of (windows, tokens, classes); only these leave a CUDA device."""
    if wants_few_shapes(probability.device):  # How many classes are likely differs from batch to batch.
        probability, places = probability.cpu(), places.cpu()
    if probability.is_cpu:  # NumPy searches a mask several times faster than torch does on a CPU.
        cells = torch.from_numpy(np.flatnonzero(probability.numpy() >= LEAST_PROBABILITY))
    else:
        cells = (probability >= LEAST_PROBABILITY).flatten().nonzero()[:, 0]
    candidates = np.empty(len(cells), CANDIDATE)
    for name, column in (
        ("token", places.flatten()[cells // probability.shape[2]]),
        ("class", cells % probability.shape[2]),
        ("probability", probability.flatten()[cells]),
    ):
        candidates[name] = column.cpu().numpy()
    return candidates[candidates["token"] != _NOT_OWN]


def _by_piece(candidates: np.ndarray, firsts: np.ndarray) -> list[np.ndarray]:
    parts = np.split(candidates, np.searchsorted(candidates["token"], firsts[1:-1]))
    for part, first in zip(parts, firsts, strict=False):
        part["token"] -= first
    return parts
