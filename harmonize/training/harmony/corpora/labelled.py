"""The labels that importers give, before any vocabulary numbers them."""

from collections.abc import Iterable
from typing import NamedTuple

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key


class Label(NamedTuple):
    start: int  # ticks
    end: int
    key: Key | None
    chord: Chord | None  # None for no chord, or one that cannot be used

    def transposed(self, semitones: int) -> Label:
        key, chord = self.key and self.key.transposed(semitones), self.chord and self.chord.transposed(semitones)
        return Label(self.start, self.end, key, chord)


class Transcription(NamedTuple):
    """The chords of a song without its notes, in the order of their source."""

    # None where the source has no bars. Ticks are then milliseconds, and otherwise RESOLUTION to a beat.
    beats_per_bar: int | None
    labels: list[Label]


def joined(labels: Iterable[Label]) -> list[Label]:
    """Without labels of no length, and with equal neighbours as one."""
    kept: list[Label] = []
    for label in labels:
        if kept and kept[-1][1:] == (label.start, label.key, label.chord):
            kept[-1] = kept[-1]._replace(end=label.end)
        elif label.end > label.start:
            kept.append(label)
    return kept


def beats_in(numerator: int, denominator: int) -> int:
    """6/8 has two beats; cut time is counted in four, as its chords are."""
    if denominator == 8 and numerator % 3 == 0 and numerator > 3:
        return numerator // 3
    return 4 if (numerator, denominator) == (2, 2) else numerator
