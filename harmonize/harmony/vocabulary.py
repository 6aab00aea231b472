"""The classes that a network tells apart.

There is a chord class for each root and form (a kind over a bass), and a key class for each key and tonicized tonic.
A checkpoint lists its own forms, so that adding one leaves the stored ones as they are.
"""

from functools import cache

import numpy as np

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.kinds import INTERVALS, classify

UNKNOWN = -1
# By `Key.index`, which is what arrays hold in place of a Key.
KEYS = tuple(Key.from_index(index) for index in range(24))
KEY_TONIC = np.array([key.pitch_class for key in KEYS])
KEY_MINOR = np.array([int(key.minor) for key in KEYS])
KEY_FOREIGN = np.array([[not key.allows(tone) for tone in range(12)] for key in KEYS], np.float32)
KEY_CLASSES = len(KEYS) * 12

Forms = tuple[tuple[str, int], ...]
_RARE = {("sus2", 2), ("sus2", 7), ("sus4", 5)}
# A triad over these is a seventh chord on its bass.
_OTHER_CHORDS = {("maj", 9), ("min", 8), ("min", 9)}
# What a network that is trained today gets.
FORMS: Forms = (
    *(
        (kind, bass)
        for kind, tones in INTERVALS.items()
        for bass in (range(12) if kind in ("maj", "min") else tones)
        if (kind, bass) not in _RARE | _OTHER_CHORDS
    ),
    *(("7", 5), ("maj7", 2), ("min7", 5)),
)


class Vocabulary:
    def __init__(self, forms: Forms) -> None:
        self.forms = forms
        self.chords = tuple(Chord(root, kind, (root + bass) % 12) for root in range(12) for kind, bass in forms)
        self._classes = {chord: index for index, chord in enumerate(self.chords)}

    def chord_class(self, root: int, kind: str, bass: int) -> int:
        return self._classes.get(Chord(root % 12, kind, bass % 12), UNKNOWN)

    def nearest(self, chord: Chord) -> Chord:
        """The chord, or over a bass that no class has, the same notes named from it, or else without it."""
        if self.chord_class(*chord[:3]) != UNKNOWN:
            return chord
        kind, extensions = classify(tone - chord.bass for tone in chord.all_pitch_classes) or ("", ())
        if kind in ("min7", "hdim7", "maj7", "7", "dim7") and not extensions:
            return Chord(chord.bass, kind, chord.bass)
        return chord._replace(bass=chord.root)

    def from_tonic(self, chord: np.ndarray, key: np.ndarray) -> np.ndarray:
        """The classes that the chords would have if their keys' tonics were C."""
        return (chord - KEY_TONIC[key] * len(self.forms)) % len(self.chords)


@cache
def vocabulary_of(forms: Forms) -> Vocabulary:
    return Vocabulary(forms)


# Training labels are kept in these classes.
TODAY = vocabulary_of(FORMS)
CHORDS, chord_class = TODAY.chords, TODAY.chord_class
