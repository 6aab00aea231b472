"""Chords in Harte's syntax."""

from functools import cache

import numpy as np
from mir_eval.chord import InvalidChordException, encode

from harmonize.theory.chord import Chord
from harmonize.theory.kinds import classify


@cache
def read_harte(label: str) -> Chord | None:
    """None for `N`, `X`, a malformed label, and tones that make no chord of ours."""
    try:
        root, _, bass = encode(label)
        # mir_eval counts the bass among the tones, which would turn C/D into Cadd9.
        tones = encode(label.partition("/")[0], reduce_extended_chords=True)[1]
    except InvalidChordException:
        return None
    semitones = set(np.flatnonzero(tones).tolist())
    if ":13" in label or ":maj13" in label:  # The shorthand stacks an eleventh that nobody plays over a major third.
        semitones.discard(5)
    found = classify(semitones) if root >= 0 else None
    return found and Chord(int(root), found[0], int(root + bass) % 12, found[1])
