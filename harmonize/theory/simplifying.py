"""Chords cut down to what a beginner, or a busy player, wants to read."""

from functools import lru_cache

from harmonize.theory.chord import Chord
from harmonize.theory.naming import NamedChord, name_chord

_TRIADS = {"7": "maj", "maj7": "maj", "min7": "min", "dim7": "dim", "hdim7": "dim"}
# The sevenths that no basic kind holds, as in 7sus4 and m(maj7).
_SEVENTHS = ("b7", "7")


@lru_cache(maxsize=16384)
def simplified(named: NamedChord, level: str) -> NamedChord:
    """`sevenths` drops sixths, ninths and the like; `triads` drops sevenths and slash basses too."""
    if level == "triads":
        root, kind = named.symbol.chord.root, named.symbol.kind
        # Without its sixth, an augmented sixth is the major triad that its symbol names, and leads nowhere.
        local = named.key if named.chord.quality == "aug6" else named.local
        return name_chord(Chord(root, _TRIADS.get(kind, kind), root), named.key, local, root=named.symbol.root)
    kept = tuple(name for name in named.symbol.extensions if name in _SEVENTHS)
    return named._replace(chord=named.chord._replace(extensions=kept), symbol=named.symbol._replace(extensions=kept))
