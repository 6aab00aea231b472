"""What each row says of its chord, when some of its cells have been edited and the others are stale."""

from typing import NamedTuple

from harmonize.corrections.table import Row, Table, read_table
from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.kinds import EXTENSIONS, KINDS, QUALITIES
from harmonize.theory.naming import NamedChord, name_chord
from harmonize.theory.numerals import applied_key, spell_root
from harmonize.theory.pitch import pitch_class, plain_spelling
from harmonize.theory.symbol_reading import read_symbol
from harmonize.theory.symbols import Symbol

LABEL_QUALITIES = (*QUALITIES, "other")
_TIMES = ("start_seconds", "end_seconds", "start_tick", "end_tick", "bar", "beat")
_ANY_KEY = Key(0, False)


class Entry(NamedTuple):
    row: Row
    symbol: Symbol | None  # None for silence
    key: Key | None = None
    kept: NamedChord | None = None  # the whole reading, where it still stands
    is_edited: bool = False  # the chord itself


def read_corrections(path: str) -> Table:
    """With every cell checked, so that a bad one stops the run before it starts."""
    table = read_table(path)
    if not any(entry.symbol for entry in entries(table)):
        raise table.problem("it has no chords")
    return table


def entries(table: Table) -> list[Entry]:
    table.require(*(() if "symbol" in table.columns else ("root", "quality")))
    found = []
    for row in table.rows:
        with table.at(row.line):
            for column in _TIMES:
                row.number(column)
            if (row.number("confidence") or 0) > 1:
                raise ValueError(f"confidence is {row.text('confidence')!r}; it takes a number from 0 to 1")
            found.append(Entry(row, None) if row.is_silence else _entry(row))
    return found


def quality_of(row: Row) -> str:
    quality = row.text("quality").lower().removesuffix(".0")
    if quality not in LABEL_QUALITIES:
        raise ValueError(f"{quality[:40]!r} is not one of the qualities {' '.join(LABEL_QUALITIES)}")
    return quality


def _entry(row: Row) -> Entry:
    key = Key.parse(row.text("key")) if row.text("key") else None
    typed, readings = row.text("symbol"), _readings(row, key or _ANY_KEY)
    if same := next((named for named in readings if str(named.symbol) == typed), None):
        return Entry(row, same.symbol, key, same if key and _numeral_stands(row, same) else None)
    if not typed:
        if row.text("harte") or not readings:
            raise ValueError("it names no chord; write a symbol, write N for silence, or delete the row")
        return Entry(row, readings[0].symbol, key, is_edited=True)
    symbol = read_symbol(typed)
    # The symbol and the other cells disagree. The Harte label was written with both, and tells which is stale.
    if readings and symbol.harte == row.text("harte") and all(other.symbol.harte != symbol.harte for other in readings):
        if str(readings[0].numeral) == row.text("roman") and symbol.chord[:3] != readings[0].chord[:3]:
            raise ValueError(f"symbol says {symbol}, but root, quality and bass say {readings[0].symbol}; clear root")
        symbol = readings[0].symbol if symbol.chord[:3] != readings[0].chord[:3] else symbol
    return Entry(row, symbol, key, is_edited=True)


def _readings(row: Row, key: Key) -> list[NamedChord]:
    """What the cells other than the symbol describe: one chord, or each kind of augmented sixth."""
    root, bass, tonicized = (row.note(column) for column in ("root", "bass", "tonicized"))
    if root is None or not row.text("quality"):
        return []
    quality = quality_of(row)
    listed = row.text("extensions").removesuffix(".0").split()
    local = key if tonicized is None else applied_key(pitch_class(tonicized), key)
    chord = Chord(pitch_class(root), "", pitch_class(root if bass is None else bass))
    chord = chord._replace(extensions=tuple(name for name in EXTENSIONS if name in listed))
    roman, chords = row.text("roman"), (chord._replace(kind=kind) for kind in KINDS)
    # A root with a double sharp or flat was written as its plain neighbour; the numeral tells which it was.
    readings = [
        name_chord(chord, key, local, roman.startswith("Cad"), spelling)
        for chord in chords
        if chord.quality == quality
        for spelling in (root, root + 12, root - 12)
        if plain_spelling(spelling) == plain_spelling(root)
    ]
    return sorted(
        readings, key=lambda named: (str(named.numeral) != roman, named.root != spell_root(named.chord, local))
    )


def _numeral_stands(row: Row, named: NamedChord) -> bool:
    """After an edit of the key, `tonicized` is stale. It is the user's own where the key still fits the numeral."""
    roman = row.text("roman")
    in_the_key = name_chord(named.chord, named.key, named.key, root=named.root).numeral
    return bool(row.text("tonicized")) and roman in ("", str(named.numeral), str(in_the_key))
