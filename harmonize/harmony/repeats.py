"""Passages that repeat, so that each gets one reading."""

import numpy as np

_MIX = np.uint64(0x9E3779B97F4A7C15)


def first_occurrences(words: np.ndarray, run: int) -> np.ndarray:
    """For each word, the earliest one that stands in the same place of the same run of words."""
    first = np.arange(len(words))
    if len(words) <= run:
        return first
    runs = np.lib.stride_tricks.sliding_window_view(words.astype(np.uint64) + np.uint64(1), run)
    hashes = runs @ np.cumprod(np.full(run, _MIX))
    order = np.argsort(hashes, kind="stable")
    distance = np.zeros(len(runs) + 1, np.int64)
    distance[order[1:]] = np.diff(order) * (np.diff(hashes[order]) == 0)
    # A run that goes on at the same distance speaks only for its first word, and leaves the rest to the next.
    again = np.flatnonzero(distance)
    last = again[distance[again] != distance[again + 1]]
    here = np.append(again, last[:, None] + np.arange(run))
    there = here - np.append(distance[again], distance[last].repeat(run))
    # Runs overlap, so a word's twins have further twins.
    while (first[here] != first[there]).any():
        low, high = np.minimum(first[here], first[there]), np.maximum(first[here], first[there])
        np.minimum.at(first, high, low)
        while (first[first] != first).any():
            first = first[first]
    return first


def pooled(rows: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Each row becomes the sum of its twins' rows."""
    width = rows.shape[1]
    cells = first[:, None] * width + np.arange(width)
    return np.bincount(cells.ravel(), rows.ravel()).astype(rows.dtype)[cells]
