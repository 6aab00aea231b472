"""Every name that a chord has in a key."""

import re
from functools import lru_cache
from typing import NamedTuple

from harmonize.theory.chord import TONES, Chord
from harmonize.theory.key import Key
from harmonize.theory.numerals import numeral, spell_root
from harmonize.theory.pitch import accidental, nearest_spelling, note_name, parse_note, pitch_class, plain_spelling

_SUFFIXES = {
    "maj": "",
    "min": "m",
    "dim": "dim",
    "aug": "aug",
    "7": "7",
    "maj7": "maj7",
    "min7": "m7",
    "dim7": "dim7",
    "hdim7": "m7b5",
    "sus2": "sus2",
    "sus4": "sus4",
}
# An augmented sixth sounds as a dominant seventh on the lowered sixth degree: its suffix, Harte quality and tones.
_AS_SEVENTH = {
    "It": ("7(no5)", "7(*5)", (0, 4, -2)),
    "Ger": ("7", "7", (0, 4, 1, -2)),
    "Fr": ("7b5", "(3,b5,b7)", (0, 4, -6, -2)),
}
_SYMBOL_TONES = {suffix: TONES[kind] for kind, suffix in _SUFFIXES.items()} | {
    suffix: tones for suffix, _, tones in _AS_SEVENTH.values()
}
_SYMBOL = re.compile(r"([A-G][#b]?)([^/]*)/?(.*)")


class ChordNames(NamedTuple):
    key: str
    roman: str
    tonicized: str
    symbol: str
    harte: str
    root: str
    quality: str
    bass: str


def _harte_degree(fifths: int) -> str:
    return accidental((fifths + 1) // 7) + str(fifths * 4 % 7 + 1)


@lru_cache(maxsize=16384)
def name_chord(chord: Chord, key: Key, local: Key, cadential: bool = False) -> ChordNames:
    root = spell_root(chord, local)
    if chord.quality == "aug6":
        written, (suffix, harte, tones) = local.tonic - 4, _AS_SEVENTH[chord.kind]
    else:
        written, suffix, harte, tones = root, _SUFFIXES[chord.kind], chord.kind, TONES[chord.kind]
    above = next((tone for tone in tones if (written + tone - 7 * chord.bass) % 12 == 0), None)
    above = nearest_spelling(chord.bass, written - 5) - written if above is None else above
    bass = written + above if chord.inversion is None else root + TONES[chord.kind][chord.inversion]

    written = plain_spelling(written)
    # A root that lost its double accidental takes its bass along.
    if chord.quality != "aug6" and written != root:
        bass = written + above
    return ChordNames(
        key=str(key),
        roman=numeral(chord, key, local, cadential),
        tonicized=note_name(local.tonic),
        symbol=note_name(written) + suffix + (f"/{note_name(bass)}" if above else ""),
        harte=f"{note_name(written)}:{harte}" + (f"/{_harte_degree(above)}" if above else ""),
        root=note_name(root),
        quality=chord.quality,
        bass=note_name(bass),
    )


def split_symbol(symbol: str) -> tuple[str, str, str]:
    """The root, the suffix, and the bass or an empty string."""
    root, suffix, bass = _SYMBOL.findall(symbol)[0]
    return root, suffix, bass


def sounding_classes(symbol: str) -> list[int]:
    """The pitch classes of a symbol's chord, from its root up."""
    return [pitch_class(parse_note(name)) for name in tone_names(symbol)]


def tone_names(symbol: str) -> list[str]:
    root, suffix, _ = split_symbol(symbol)
    return [note_name(parse_note(root) + tone) for tone in _SYMBOL_TONES[suffix]]
