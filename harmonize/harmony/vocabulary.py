"""The classes that the network tells apart.

The `absolute` vocabulary has a chord class for each root and form (a kind over a bass), and a key class
for each key and tonicized tonic. The `functions` vocabulary is the paper's: 42 spelled keys and 5,040
functions relative to the key. Decoding always works on the absolute classes.
"""

import itertools
from functools import cache

import numpy as np

from harmonize.theory.chord import INTERVALS, Chord
from harmonize.theory.pitch import pitch_class

UNKNOWN = -1
KEYS = 24

_RARE = {("sus2", 2), ("sus2", 7), ("sus4", 5)}
_SLASH_CHORDS = (("maj", 2), ("maj", 5), ("min7", 5))
FORMS = (
    *((kind, bass) for kind, tones in INTERVALS.items() for bass in tones if (kind, bass) not in _RARE),
    *_SLASH_CHORDS,
)
CHORDS = tuple(Chord(root, kind, (root + bass) % 12) for root in range(12) for kind, bass in FORMS)
CHORD_CLASSES = {chord: index for index, chord in enumerate(CHORDS)}
KEY_CLASSES = KEYS * 12


def from_tonic(chord: np.ndarray, key: np.ndarray) -> np.ndarray:
    """The classes that the chords would have if their keys' tonics were C."""
    return (chord - key // 2 * len(FORMS)) % len(CHORDS)


def chord_class(root: int, kind: str, bass: int) -> int:
    return CHORD_CLASSES.get(Chord(root % 12, kind, bass % 12), UNKNOWN)


TONICIZED_DEGREES = ("1", "2", "3", "4", "5", "6", "7", "b2", "b7")
DEGREES = ("1", "2", "3", "4", "5", "6", "7", "#1", "#3", "#4", "b2", "b3", "b6", "b7")
FUNCTION_KINDS = ("maj", "min", "aug", "dim", "maj7", "min7", "7", "dim7", "hdim7", "Ger")
FUNCTIONS = tuple(itertools.product(TONICIZED_DEGREES, DEGREES, FUNCTION_KINDS, range(4)))
# A spelled key is 2 * (tonic - FLATTEST_TONIC) + minor, with tonics from Fb to B#.
SPELLED_KEYS = 42
FLATTEST_TONIC = -8
SPELLED_KEY_INDEX = np.array([2 * pitch_class(k // 2 + FLATTEST_TONIC) + k % 2 for k in range(SPELLED_KEYS)])

_MAJOR_SCALE, _HARMONIC_MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11)


def _semitones(degree: str, minor: bool) -> int:
    scale = _HARMONIC_MINOR if minor else _MAJOR_SCALE
    return scale[int(degree[-1]) - 1] + degree.count("#") - degree.count("b")


@cache
def function_meanings() -> np.ndarray:
    """(2, 5040, 2): in C major and C minor, each function's chord class and tonicized pitch class."""
    meanings = []
    for minor, (target, degree, kind, inversion) in itertools.product((False, True), FUNCTIONS):
        tonicized = _semitones(target, minor)
        target_is_minor = target in (("1", "2", "4") if minor else ("2", "3", "6", "7"))
        root = tonicized + _semitones(degree, target_is_minor)
        bass = root + INTERVALS[kind][inversion % len(INTERVALS[kind])]
        meanings.append((chord_class(root, kind, bass), tonicized % 12))
    return np.array(meanings).reshape(2, len(FUNCTIONS), 2)
