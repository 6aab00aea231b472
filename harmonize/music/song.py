"""The pitched notes that sound, on their timeline."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from harmonize.errors import Problem
from harmonize.music.timeline import Bars, Timeline

# `end` is where the key comes up and `release` where the pedal lets go. A part is a channel of a track.
NOTE = np.dtype(
    [
        ("start", "i8"),
        ("end", "i8"),
        ("release", "i8"),
        ("pitch", "i2"),
        ("program", "u1"),
        ("velocity", "u1"),
        ("part", "i4"),
    ]
)
LOWEST_PIANO_KEY = 21


@dataclass(frozen=True)
class Song:
    notes: np.ndarray  # of NOTE, by start and then pitch; times are ticks
    timeline: Timeline
    key_signatures: list[tuple[int, int]] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    @cached_property
    def end_tick(self) -> int:
        return int(self.notes["release"].max(initial=0))

    @cached_property
    def bars(self) -> Bars:
        return self.timeline.bars(self.end_tick)


def make_notes(
    start: ArrayLike,
    end: ArrayLike,
    pitch: ArrayLike,
    part: ArrayLike = 0,
    program: ArrayLike = 0,
    release: ArrayLike | None = None,
    velocity: ArrayLike = 80,
) -> np.ndarray:
    """Notes in the order of a Song, without those of no length and with doubled ones once."""
    notes = np.empty(np.size(start), NOTE)
    columns = (start, end, end if release is None else release, pitch, program, velocity, part)
    for name, column in zip(NOTE.names or (), columns, strict=True):
        notes[name] = column
    return tidy(notes)


def tidy(notes: np.ndarray) -> np.ndarray:
    place = notes["start"] << 8 | notes["pitch"] & 0xFF
    order = np.lexsort((notes["program"], notes["end"], place))
    place, end = place[order], notes["end"][order]
    keep = end > place >> 8
    keep[1:] &= (place[1:] != place[:-1]) | (end[1:] != end[:-1])
    return notes.take(order[keep])
