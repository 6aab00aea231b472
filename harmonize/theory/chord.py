"""Chords as pitch classes, before any key gives them a spelling."""

from typing import NamedTuple

from harmonize.theory.pitch import pitch_class

# Chord tones from the root upwards in thirds, as steps on the line of fifths.
TONES: dict[str, tuple[int, ...]] = {
    "maj": (0, 4, 1),
    "min": (0, -3, 1),
    "dim": (0, -3, -6),
    "aug": (0, 4, 8),
    "7": (0, 4, 1, -2),
    "maj7": (0, 4, 1, 5),
    "min7": (0, -3, 1, -2),
    "dim7": (0, -3, -6, -9),
    "hdim7": (0, -3, -6, -2),
    "sus2": (0, 2, 1),
    "sus4": (0, -1, 1),
    "It": (0, -10, -6),
    "Ger": (0, -10, -6, -9),
    "Fr": (0, 4, -6, -2),
}
INTERVALS = {kind: tuple(map(pitch_class, tones)) for kind, tones in TONES.items()}
# The root of each augmented sixth, in fifths above the tonic that it belongs to.
AUGMENTED_SIXTH_ROOTS = {"It": 6, "Ger": 6, "Fr": 2}
QUALITIES = (*(kind for kind in TONES if kind not in AUGMENTED_SIXTH_ROOTS), "aug6")


class Chord(NamedTuple):
    root: int
    kind: str  # a key of TONES
    bass: int

    @property
    def quality(self) -> str:
        return "aug6" if self.kind in AUGMENTED_SIXTH_ROOTS else self.kind

    @property
    def pitch_classes(self) -> tuple[int, ...]:
        return tuple((self.root + interval) % 12 for interval in INTERVALS[self.kind])

    @property
    def inversion(self) -> int | None:
        """None over a bass that is no chord tone."""
        return self.pitch_classes.index(self.bass) if self.bass in self.pitch_classes else None

    @property
    def implied_tonic(self) -> int | None:
        """The tonic that an augmented sixth is spelled against."""
        above = AUGMENTED_SIXTH_ROOTS.get(self.kind)
        return None if above is None else (self.root - pitch_class(above)) % 12
