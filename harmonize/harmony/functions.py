"""The paper's classes: 42 spelled keys, and 5,040 functions relative to the key."""

import itertools
from functools import cache

import numpy as np

from harmonize.harmony.vocabulary import Vocabulary
from harmonize.theory.key import Key
from harmonize.theory.kinds import INTERVALS

TONICIZED_DEGREES = ("1", "2", "3", "4", "5", "6", "7", "b2", "b7")
DEGREES = ("1", "2", "3", "4", "5", "6", "7", "#1", "#3", "#4", "b2", "b3", "b6", "b7")
FUNCTION_KINDS = ("maj", "min", "aug", "dim", "maj7", "min7", "7", "dim7", "hdim7", "Ger")
FUNCTIONS = tuple(itertools.product(TONICIZED_DEGREES, DEGREES, FUNCTION_KINDS, range(4)))
# Tonics from Fb to B#.
SPELLED_KEYS = tuple(Key(tonic, minor) for tonic in range(-8, 13) for minor in (False, True))

_MAJOR_SCALE, _HARMONIC_MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11)


def _semitones(degree: str, minor: bool) -> int:
    scale = _HARMONIC_MINOR if minor else _MAJOR_SCALE
    return scale[int(degree[-1]) - 1] + degree.count("#") - degree.count("b")


@cache
def function_meanings(classes: Vocabulary) -> np.ndarray:
    """(2, 5040, 2): in C major and C minor, each function's chord class and tonicized pitch class."""
    meanings = []
    for minor, (target, degree, kind, inversion) in itertools.product((False, True), FUNCTIONS):
        tonicized = _semitones(target, minor)
        target_is_minor = target in (("1", "2", "4") if minor else ("2", "3", "6", "7"))
        root = tonicized + _semitones(degree, target_is_minor)
        bass = root + INTERVALS[kind][inversion % len(INTERVALS[kind])]
        meanings.append((classes.chord_class(root, kind, bass), tonicized % 12))
    return np.array(meanings).reshape(2, len(FUNCTIONS), 2)
