"""The findings with the user's chords, and all that follows from them derived again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harmonize.corrections.reading import Entry, entries
from harmonize.corrections.table import Table
from harmonize.corrections.timing import timed_chords
from harmonize.findings import ChordSpan, Findings
from harmonize.music.song import Song
from harmonize.theory.key import Key
from harmonize.theory.naming import NamedChord, name_chord
from harmonize.theory.numerals import is_cadential
from harmonize.theory.progression import following_chords, name_chords


def corrected(findings: Findings, song: Song, table: Table, forced: Key | None = None) -> Findings:
    """What the table cannot hold (modes, alternatives, the home key) stays as it was found, where it still fits."""
    assert findings.key
    rows = timed_chords(table, entries(table), song, np.array([chord[:2] for chord in findings.chords]))
    # A mode that one row names holds wherever that key does.
    known = (*(chord.named.key for chord in findings.chords), findings.key, *(timed.entry.key for timed in rows))
    modes = {str(key): key for key in known if key and key.mode}
    key, keys = next((timed.entry.key for timed in rows if timed.entry.key), findings.key), []
    for timed in rows:
        key = timed.entry.key or key
        keys.append(forced or (key if key.mode else modes.get(str(key), key)))

    found = {(chord.start, chord.named.chord, chord.named.key): chord.alternatives for chord in findings.chords}
    chords = []
    for (start, end, entry), named in zip(rows, derive_names([timed.entry for timed in rows], keys), strict=True):
        confidence = None if entry.is_edited else entry.row.number("confidence")
        alternatives = () if entry.is_edited else found.get((start, named.chord, named.key), ())
        chords.append(ChordSpan(start, end, named, 1.0 if confidence is None else confidence, alternatives))
    if (home := _home_key(findings, chords)).index != findings.key.index:
        findings = replace(findings, key_confidence=None, key_alternative=None)
    return replace(findings, key=home, chords=tuple(chords))


def derive_names(rows: Sequence[Entry], keys: Sequence[Key]) -> list[NamedChord]:
    """A symbol keeps the user's spelling, and a row that was not edited keeps its numeral."""
    symbols = [entry.symbol for entry in rows if entry.symbol]
    kept = [
        entry.kept if entry.kept and str(entry.kept.key) == str(key) else None
        for entry, key in zip(rows, keys, strict=True)
    ]
    chords = [own.chord if own else symbol.chord for own, symbol in zip(kept, symbols, strict=True)]
    names = []
    for derived, own, symbol, following in zip(
        name_chords(chords, keys), kept, symbols, following_chords(chords), strict=True
    ):
        chord, key = derived.chord, derived.key
        if own:
            local = key if own.local == own.key else own.local
            cadential = own.numeral.degree == "Cad" and is_cadential(chord, following, local)
            names.append(name_chord(chord, key, local, cadential, own.root))
        else:
            named = name_chord(chord, key, derived.local, derived.numeral.degree == "Cad", symbol.root)
            names.append(named._replace(symbol=symbol, bass=symbol.bass))
    return names


def _home_key(findings: Findings, chords: list[ChordSpan]) -> Key:
    """The key that was found, unless the edits have taken time from it and another now lasts longer."""
    assert findings.key
    before, after = Counter[Key](), Counter[Key]()
    for lasts, spans in ((before, findings.chords), (after, chords)):
        for chord in spans:
            lasts[chord.named.key] += chord.end - chord.start
    longest = after.most_common(1)[0][0]
    has_lost = after[longest] - after[findings.key] > before[longest] - before[findings.key] + after.total() / 20
    return longest if has_lost or not after[findings.key] else findings.key
