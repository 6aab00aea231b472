"""Chords as pitch classes, before any key gives them a spelling."""

from typing import NamedTuple

from harmonize.theory.kinds import INTERVALS, KINDS, spelled_tones
from harmonize.theory.pitch import pitch_class


class Chord(NamedTuple):
    root: int
    kind: str  # a key of KINDS
    bass: int
    extensions: tuple[str, ...] = ()  # keys of EXTENSIONS, in its order

    @property
    def quality(self) -> str:
        return self.kind if KINDS[self.kind].above_tonic is None else "aug6"

    @property
    def pitch_classes(self) -> tuple[int, ...]:
        """Of the basic chord."""
        return tuple((self.root + interval) % 12 for interval in INTERVALS[self.kind])

    @property
    def all_pitch_classes(self) -> tuple[int, ...]:
        return tuple((self.root + pitch_class(tone)) % 12 for tone in spelled_tones(self.kind, self.extensions))

    @property
    def inversion(self) -> int | None:
        """None over a bass that is no tone of the basic chord."""
        return self.pitch_classes.index(self.bass) if self.bass in self.pitch_classes else None

    @property
    def implied_tonic(self) -> int | None:
        """The tonic that an augmented sixth is spelled against."""
        above = KINDS[self.kind].above_tonic
        return None if above is None else (self.root - pitch_class(above)) % 12

    def transposed(self, semitones: int) -> Chord:
        return self._replace(root=(self.root + semitones) % 12, bass=(self.bass + semitones) % 12)
