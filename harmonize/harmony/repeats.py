"""Passages that repeat, so that each gets one reading."""

import numpy as np

_RUN = 8
_MIX = np.uint64(0x9E3779B97F4A7C15)


def first_occurrences(chords: np.ndarray) -> np.ndarray:
    """For each chord, the earliest one that stands in the same place of the same run of chords."""
    first = np.arange(len(chords))
    if len(chords) <= _RUN:
        return first
    runs = np.lib.stride_tricks.sliding_window_view(chords.astype(np.uint64) + np.uint64(1), _RUN)
    _, earliest, same = np.unique(runs @ np.cumprod(np.full(_RUN, _MIX)), return_index=True, return_inverse=True)
    here, there = ((starts[:, None] + np.arange(_RUN)).ravel() for starts in (first[: len(runs)], earliest[same]))
    # Runs overlap, so a chord's twins have further twins.
    while (first[here] != first[there]).any():
        low, high = np.minimum(first[here], first[there]), np.maximum(first[here], first[there])
        np.minimum.at(first, high, low)
        while (first[first] != first).any():
            first = first[first]
    return first


def pooled(rows: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Each row becomes the sum of its twins' rows."""
    totals = np.zeros_like(rows)
    np.add.at(totals, first, rows)
    return totals[first]
