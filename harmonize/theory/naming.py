"""A chord in a key, spelled and with its numeral."""

from functools import lru_cache
from typing import NamedTuple

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.kinds import KINDS, spelled_tones
from harmonize.theory.numerals import Numeral, numeral, spell_root
from harmonize.theory.pitch import nearest_spelling, pitch_class, plain_spelling
from harmonize.theory.symbols import Symbol

# Fb, E# and B#, which players write only in their keys or as leading tones. Cb is usual as a lowered sixth.
_WHITE_KEYS_IN_DISGUISE = (-8, 11, 12)


class NamedChord(NamedTuple):
    chord: Chord
    key: Key
    local: Key  # what the numeral is read against: `key` itself unless the chord is applied
    # As analysis spells them, on the line of fifths. An augmented sixth's symbol has another root.
    root: int
    bass: int
    symbol: Symbol
    numeral: Numeral


@lru_cache(maxsize=16384)
def name_chord(chord: Chord, key: Key, local: Key, cadential: bool = False, root: int | None = None) -> NamedChord:
    """`root`, if given, is how the root is spelled."""
    root = spell_root(chord, local) if root is None else root
    if chord.quality == "aug6":
        written, kind, extensions = local.tonic - 4, "7", KINDS[chord.kind].as_seventh
    else:
        written, kind, extensions = root, chord.kind, chord.extensions
    tones = spelled_tones(kind, extensions)
    above = next((tone for tone in tones if pitch_class(written + tone) == chord.bass), None)
    above = nearest_spelling(chord.bass, written - 5) - written if above is None else above
    # A root that loses its double accidental takes its bass along.
    written = plain_spelling(written)
    if written in _WHITE_KEYS_IN_DISGUISE and not (key.has(written) or KINDS[kind].is_diminished):
        written = nearest_spelling(pitch_class(written), -1)
    bass = root + KINDS[chord.kind].tones[chord.inversion or 0] if chord.quality == "aug6" else written + above
    symbol = Symbol(written, kind, extensions, bass)
    return NamedChord(chord, key, local, root, bass, symbol, numeral(chord, root, key, local, cadential))
