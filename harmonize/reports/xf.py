"""Yamaha XF chord events."""

from harmonize.theory.kinds import spelled_tones
from harmonize.theory.pitch import note_name, pitch_class
from harmonize.theory.symbols import Symbol

_CHORD_EVENT = (0x43, 0x7B, 0x01)
_LETTERS, _NATURAL, _NONE = "CDEFGAB", 3, 127
# Each type's kind and extensions, in the order of their codes. 30 is a bare octave.
_TYPES = {
    code: (kind, tuple(extensions))
    for code, (kind, *extensions) in enumerate(
        text.split()
        for text in (
            *("maj", "maj 6", "maj7", "maj7 #11", "maj 9", "maj7 9", "maj 6 9", "aug"),
            *("min", "min 6", "min7", "hdim7", "min 9", "min7 9", "min7 11", "min 7", "min 7 9", "dim", "dim7"),
            *("7", "sus4 b7", "7 b5", "7 9", "7 #11", "7 13", "7 b9", "7 b13", "7 #9", "maj7 #5", "7 #5"),
            *("octave", "5", "sus4", "sus2"),
        )
    )
    if kind != "octave"
}
# What it costs to leave out a tone, by its semitones above the root: thirds and sevenths most, a plain ninth least.
_WEIGHTS = (0, 3, 1, 8, 8, 3, 4, 0.5, 4, 2, 6, 6)
_WRONG_TONE = 20


def _semitones(kind: str, extensions: tuple[str, ...]) -> frozenset[int]:
    return frozenset(map(pitch_class, spelled_tones(kind, extensions)))


def xf_type(symbol: Symbol) -> int:
    """The type with the chord's tones or, failing that, with the most telling of them and no others."""
    tones = _semitones(symbol.kind, symbol.extensions)

    def distance(code: int) -> tuple[bool, float]:
        kind, extensions = _TYPES[code]
        theirs = _semitones(kind, extensions)
        cost = sum(_WEIGHTS[tone] for tone in tones - theirs) + _WRONG_TONE * len(theirs - tones - {7})
        return theirs != tones, cost + 2 * (7 in theirs - tones) + 10 * (kind != symbol.kind)

    return min(_TYPES, key=distance)


def _note(note: int) -> int:
    name = note_name(note)
    return (_NATURAL + name.count("#") - name.count("b")) << 4 | _LETTERS.index(name[0]) + 1


def xf_chord(symbol: Symbol) -> tuple[int, ...]:
    """The data of a sequencer-specific event."""
    return *_CHORD_EVENT, _note(symbol.root), xf_type(symbol), _note(symbol.bass) if symbol.has_slash else _NONE, _NONE
