"""A song with its labels, which is where every importer ends."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.music.song import Song

RESOLUTION = 480
# Times are ticks. A label that a corpus does not give is UNKNOWN, and its loss is masked.
LABEL = np.dtype([("start", "i8"), ("end", "i8"), ("key", "i2"), ("tonicized", "i2"), ("chord", "i2")])


@dataclass(frozen=True)
class Piece:
    name: str
    style: str  # classical, pop, performed, band, or a user's own set
    split: str
    song: Song
    labels: np.ndarray


def make_labels(rows: Iterable[tuple[int, int, int, int, int]]) -> np.ndarray:
    """Labels in time order, with equal neighbours joined."""
    joined: list[tuple[int, ...]] = []
    for start, end, *label in sorted(rows):
        if joined and joined[-1][1] >= start and list(joined[-1][2:]) == label:
            start = joined.pop()[0]
        if end > start:
            joined.append((start, end, *label))
    return np.array(joined, LABEL)


def labels_at(labels: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    found = labels.take(np.maximum(np.searchsorted(labels["start"], ticks, side="right") - 1, 0))
    outside = (ticks < found["start"]) | (ticks >= found["end"])
    for name in ("key", "tonicized", "chord"):
        found[name][outside] = UNKNOWN
    return found


def retimed(spans: np.ndarray, move: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Notes or labels with every time passed through `move`."""
    moved = spans.copy()
    for name in {"start", "end", "release"}.intersection(spans.dtype.names or ()):
        moved[name] = move(spans[name])
    return moved
