"""The chords as the user has asked to read them, in the annotated MIDI and on the lead sheet."""

from functools import lru_cache

from harmonize.findings import ChordSpan
from harmonize.theory.key import Key
from harmonize.theory.naming import NamedChord
from harmonize.theory.nashville import nashville
from harmonize.theory.pitch import note_name
from harmonize.theory.simplifying import simplified


def key_name(key: Key) -> str:
    return f"{note_name(key.tonic)} {key.mode}" if key.mode else str(key)


@lru_cache(maxsize=16384)
def label_lines(named: NamedChord, label: str) -> tuple[str, ...]:
    """The chord's name, or with `both` its symbol and its numeral."""
    if label == "nashville":
        return (nashville(named),)
    symbol, roman = str(named.symbol), named.numeral.plain
    return {"symbol": (symbol,), "roman": (roman,)}.get(label, (symbol, roman))


def simplified_chords(chords: tuple[ChordSpan, ...], level: str | None) -> tuple[ChordSpan, ...]:
    """Neighbours that come out the same are one chord."""
    if not level:
        return chords
    merged: list[ChordSpan] = []
    for chord in chords:
        named, last = simplified(chord.named, level), merged[-1] if merged else None
        if last and (last.end, last.named.symbol, last.named.key) == (chord.start, named.symbol, named.key):
            merged[-1] = ChordSpan(last.start, chord.end, named, max(last.confidence, chord.confidence))
        else:
            merged.append(ChordSpan(chord.start, chord.end, named, chord.confidence))
    return tuple(merged)
