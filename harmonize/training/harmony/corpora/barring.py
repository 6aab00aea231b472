"""Bars of four beats for chords that were timed in seconds."""

import numpy as np

from harmonize.training.harmony.corpora.labelled import Label
from harmonize.training.harmony.pieces import RESOLUTION

BEATS = 4
_BAR_LENGTHS = np.geomspace(1100, 4400, 280)  # milliseconds
_USUAL_BAR = 2200
_TIMING_ERROR = 90  # milliseconds
# The cost of a change on each beat, against the square of a length's error in beats.
_CHANGE_COSTS = np.array([0, 0.5, 0.15, 0.4])


def in_bars(labels: list[Label]) -> list[Label]:
    """Labels in milliseconds as whole beats, each as near to its length as keeps the changes on strong beats."""
    lengths = np.array([label.end - label.start for label in labels], float)
    is_chord = np.array([label.chord is not None for label in labels])
    beats = lengths * BEATS / _bar_length(lengths[is_chord])
    # The tempo drifts, so long chords are less exact; a rest may have any length.
    counts = _counts(beats, np.where(is_chord, 1 / (1 + beats / 8) ** 2, 0.01))
    ends = (np.cumsum(counts) * RESOLUTION).tolist()
    return [label._replace(start=start, end=end) for label, start, end in zip(labels, [0, *ends], ends, strict=False)]


def _bar_length(lengths: np.ndarray) -> float:
    bars = _BAR_LENGTHS[:, None]
    fit = np.zeros(len(bars))
    for unit, weight in ((bars, 1.0), (bars / 2, 1.0), (bars / 4, 0.5)):
        error = lengths - np.maximum(np.rint(lengths / unit), 1) * unit
        fit += weight * np.exp(-((error / _TIMING_ERROR) ** 2)).sum(1)
    return float(_BAR_LENGTHS[np.argmax(fit * np.exp(-(np.log2(_BAR_LENGTHS / _USUAL_BAR) ** 2)))])


def _counts(beats: np.ndarray, strictness: np.ndarray) -> list[int]:
    """Viterbi over the beat of the bar on which each label starts."""
    steps = (np.arange(BEATS) - np.arange(BEATS)[:, None]) % BEATS  # from, to
    counts = steps + BEATS * np.maximum(np.rint((beats[:, None, None] - steps) / BEATS), 0).astype(int)
    costs = strictness[:, None, None] * (counts - beats[:, None, None]) ** 2 + _CHANGE_COSTS
    total, origins = np.array([0, *[np.inf] * (BEATS - 1)]), []
    for cost in costs:
        paths = total[:, None] + cost
        origins.append(paths.argmin(0))
        total = paths.min(0)
    beat, chosen = total.argmin(), []
    for count, origin in zip(counts[::-1], origins[::-1], strict=True):
        chosen.append(int(count[origin[beat], beat]))
        beat = origin[beat]
    return chosen[::-1]
