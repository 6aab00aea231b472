"""What the network says of each token of a piece."""

from dataclasses import dataclass, replace

import numpy as np

from harmonize.harmony.frames import Frames
from harmonize.harmony.repeats import first_occurrences, pooled

CANDIDATE = np.dtype([("token", "i4"), ("class", "i4"), ("probability", "f4")])
LEAST_PROBABILITY = 1.5e-3
_PASSAGE_FRAMES = 60
# What each pitch class that only the pedal holds, beyond the usual number, takes off the chance of an extension.
_USUALLY_PEDALLED, _WASH_DOUBT = 2, 0.3


@dataclass(frozen=True)
class HarmonyScores:
    change: np.ndarray  # (tokens, frames per token), logits
    modulation: np.ndarray  # (tokens,): the chance that the key changes nearby
    # Of CANDIDATE, in token order: the classes whose probability is at least LEAST_PROBABILITY.
    chords: np.ndarray
    keys: np.ndarray
    # (tokens, 12): the chance that each pitch class is in the whole chord; no columns without that head.
    tones: np.ndarray


def with_pedal_doubted(scores: HarmonyScores, frames: Frames) -> HarmonyScores:
    """A run under the pedal sounds every tone at once, and is no extended chord for that."""
    pedalled = frames.pedalled[:: scores.change.shape[1]].astype(np.float32)
    doubt = _WASH_DOUBT * np.maximum(pedalled - _USUALLY_PEDALLED, 0)
    return replace(scores, tones=scores.tones - doubt[:, None])


def with_repeats_alike(scores: HarmonyScores, frames: Frames) -> HarmonyScores:
    """Where four bars or more come again with the same tones over the same bass, each time gets the mean of all."""
    tokens, per_token = scores.change.shape
    first = first_occurrences(_words(frames, tokens, per_token), max(_PASSAGE_FRAMES // per_token, 1))
    times = np.bincount(first)[first].astype(np.float32)
    if times.max() == 1:
        return scores
    change, tones = (pooled(rows, first) / times[:, None] for rows in (scores.change, scores.tones))
    return replace(scores, change=change, tones=tones, chords=_mean_candidates(scores.chords, first, times))


def _words(frames: Frames, tokens: int, per_token: int) -> np.ndarray:
    """A number for each token's frames and the one before, so that a held chord's beginning is not like its middle."""
    sounds = np.packbits(frames.sounds, axis=0).astype(np.uint64)
    shapes = np.zeros(tokens * per_token + 1, np.uint64)
    shapes[1 : len(frames.basses) + 1] = (sounds[0] << 8 | sounds[1]) << 4 | frames.basses
    words = shapes[:-1:per_token]
    for frame in range(1, per_token + 1):
        words = words * 1_048_583 + shapes[frame::per_token]
    return words


def _mean_candidates(candidates: np.ndarray, first: np.ndarray, times: np.ndarray) -> np.ndarray:
    token, classes = candidates["token"], candidates["class"].max() + 1
    cells, cell = np.unique(first[token] * classes + candidates["class"], return_inverse=True)
    mean = np.bincount(cell, candidates["probability"] / times[token])
    # Each token lists those of its first occurrence.
    bounds = np.searchsorted(cells, np.arange(len(first) + 1) * classes)
    counts = np.diff(bounds)[first]
    rows = np.arange(counts.sum()) + (bounds[first] - (np.cumsum(counts) - counts)).repeat(counts)
    found = np.empty(len(rows), CANDIDATE)
    found["token"] = np.arange(len(first)).repeat(counts)
    found["class"], found["probability"] = cells[rows] % classes, mean[rows]
    return found
