"""Moving spelled chords and keys, so that each chord keeps its degree and its numeral."""

from dataclasses import replace
from functools import lru_cache

from harmonize.theory.key import Key
from harmonize.theory.naming import NamedChord
from harmonize.theory.pitch import pitch_class, plain_spelling

_MOST_ACCIDENTALS = 6


def interval(home: Key, target: int | Key) -> int:
    """In fifths, for a number of semitones or for a key's tonic. Major stays major, and minor minor."""
    if isinstance(target, Key):
        moved = Key(target.tonic, home.minor)
        return (moved if abs(moved.sharps) <= _MOST_ACCIDENTALS + 1 else moved.transposed(0)).tonic - home.tonic
    return home.transposed(target).tonic - home.tonic if target % 12 else 0


def transposed_key(key: Key, fifths: int, home: Key) -> Key:
    """A key other than the home key is respelled where it would have too many sharps or flats."""
    moved = replace(key, tonic=key.tonic + fifths)
    keeps_spelling = not fifths or key.sharps == home.sharps or abs(moved.sharps) <= _MOST_ACCIDENTALS
    return moved if keeps_spelling else moved.transposed(0)


@lru_cache(maxsize=16384)
def transposed_chord(named: NamedChord, fifths: int, home: Key) -> NamedChord:
    key = transposed_key(named.key, fifths, home)
    step, symbol = key.tonic - named.key.tonic, named.symbol
    root = plain_spelling(symbol.root + step)
    return named._replace(
        chord=named.chord.transposed(pitch_class(step)),
        key=key,
        local=replace(named.local, tonic=named.local.tonic + step),
        root=named.root + step,
        bass=named.bass + step,
        symbol=symbol._replace(root=root, bass=root + symbol.bass - symbol.root),
    )
