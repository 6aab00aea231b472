"""Bare chord loops, which a person or a program could equally have written."""

import numpy as np
from numpy.random import Generator

from harmonize.authorship.line import make_line

_MAJOR = (12 * np.arange(8)[:, None] + [0, 2, 4, 5, 7, 9, 11]).ravel()
_STRUMS = ([0], [0], [0], [0, 8], [0, 4, 8, 12], [0, 6, 12], [0, 6, 8, 14], range(0, 16, 2), range(2, 16, 4))
_FIGURES = ([0, 1, 2, 1], [0, 2, 1, 2], [0, 1, 2, 3], [0, 1, 2, 3, 2, 1, 0, 1], [0, 1, 2], [2, 1, 0, 1], [0, 2, 3, 2])


def chord_loop(rng: Generator) -> np.ndarray:
    """A few chords of one key, struck or broken in one way, and repeated."""
    roots = rng.choice(6, rng.choice([2, 3, 4, 4, 4, 4, 8]), p=[0.25, 0.1, 0.05, 0.2, 0.2, 0.2])
    tones = _MAJOR[21 + roots[:, None] + 2 * np.arange(rng.choice([3, 3, 4]))]
    if rng.random() < 0.3:
        # The higher roots go below the tonic.
        tones -= 12 * (roots >= rng.integers(3, 5))[:, None]
    elif rng.random() < 0.5:
        lowest = rng.integers(31, 43)
        tones = np.sort(lowest + (tones - lowest) % 12, 1)
    bar = rng.choice([8, 12, 16, 16, 16, 16, 32])
    if rng.random() < 0.5:
        steps = np.arange(0, bar, rng.choice([1, 2, 2, 4]))
        figure = np.resize(_FIGURES[rng.integers(len(_FIGURES))], len(steps))
        pitches = np.column_stack([tones, tones[:, 0] + 12])[:, figure]
    else:
        strum = np.array(_STRUMS[rng.integers(len(_STRUMS))])
        strum = strum[strum < bar]
        steps, pitches = np.repeat(strum, tones.shape[1]), np.tile(tones, len(strum))
    if rng.random() < 0.5:
        steps, pitches = np.append(steps, 0), np.column_stack([pitches, _MAJOR[7 * rng.integers(1, 3) + roots]])
    bars = np.arange(len(roots) * rng.choice([2, 4, 4, 8, 16]))
    return make_line((bar * bars[:, None] + steps).ravel(), pitches[bars % len(roots)].ravel())
