"""A lead-sheet chart: bars in rows, chord symbols over Roman numerals."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.text import Text

from harmonize.reports.subject import Subject
from harmonize.reports.text import printable
from harmonize.reports.verdict import CAVEAT, describe_authorship
from harmonize.results import DOUBTFUL

_HELD, _SILENT = "%", "N.C."
_BARS_PER_ROW = (8, 4, 2, 1)
# This share of the bars must fit the usual width; a row with a busier one breaks early.
_FITTING = 0.7
_LONG_SILENCE = 4


class _Entry(NamedTuple):
    symbol: str
    numeral: str = ""
    new_key: str = ""
    doubtful: bool = False

    @property
    def width(self) -> int:
        return max(len(self.symbol), len(self.numeral)) + 1


_Bar = tuple[int, list[_Entry]]


def print_subject(subject: Subject, console: Console) -> None:
    analysis = subject.analysis
    title = Text(printable("stdin" if analysis.file == "-" else analysis.file or ""), "bold")
    if analysis.status == "empty":
        console.print(Text.assemble(title, ": no pitched notes, so nothing to analyse"))
        return
    minutes, seconds = divmod(round(analysis.duration_seconds or 0), 60)
    facts = [analysis.key, f"{len(subject.chords)} chords" if subject.chords else None, f"{minutes}:{seconds:02}"]
    lines = [Text.assemble(title, ": ", ", ".join(filter(None, facts))), Text()]
    if subject.chords:
        lines += _chart(_bars(subject), console.width)
        if any(chord.confidence < DOUBTFUL for chord in subject.chords):
            lines += [Text(f"? marks a chord with a confidence below {DOUBTFUL}", "dim")]
    if analysis.authorship:
        lines += [
            Text.assemble(("Authorship: ", "bold"), describe_authorship(analysis.authorship)),
            Text(CAVEAT, "dim"),
        ]
    console.print(Text("\n").join(lines))


def _bars(subject: Subject) -> list[_Bar]:
    song, chords = subject.song, subject.labels
    ends = song.timeline.quarters(np.array([chord.end_tick for chord in chords]))
    last_bars = song.bars.number[song.bars.index(ends - 0.2)].tolist()
    bars: dict[int, list[_Entry]] = {}
    key, reached = subject.analysis.key, chords[0].bar
    for chord, span, last_bar in zip(chords, subject.chords, last_bars, strict=True):
        silent = range(reached + 1, chord.bar)
        bars.update((number, [_Entry(_SILENT)]) for number in (silent[:1] if len(silent) > _LONG_SILENCE else silent))
        doubtful = chord.confidence < DOUBTFUL
        entry = _Entry(
            chord.symbol + "?" * doubtful, span.named.numeral.plain, chord.key * (chord.key != key), doubtful
        )
        late = chord.bar not in bars and chord.beat >= 1.5 and chord.bar > 0
        bars.setdefault(chord.bar, [_Entry("-")] * late).append(entry)
        bars.update((number, [_Entry(_HELD)]) for number in range(chord.bar + 1, last_bar + 1))
        key, reached = chord.key, max(last_bar, chord.bar)
    return sorted(bars.items())


def _width(bar: _Bar) -> int:
    return sum(entry.width for entry in bar[1]) + 2


def _chart(bars: list[_Bar], columns: int) -> Iterator[Text]:
    margin = len(str(bars[-1][0])) + 1
    room = max(columns - margin - 1, 12)
    needed = np.quantile([_width(bar) for bar in bars], _FITTING)
    per_row = next((count for count in _BARS_PER_ROW if room // count >= needed), 1)
    usual = min(room // per_row, max(map(_width, bars)) + 4)
    # Rows begin on bars 1, 5, 9 and so on, as phrases tend to; a pickup has a row of its own.
    for _, phrase in itertools.groupby(bars, lambda bar: (bar[0] - 1) // per_row):
        row: list[_Bar] = []
        for bar in (part for whole in phrase for part in _split(whole, room)):
            if row and (sum(map(_width, [*row, bar])) > room or bar[0] != row[-1][0] + 1):
                yield from _row(row, margin, room, usual)
                row = []
            row.append(bar)
        yield from _row(row, margin, room, usual)


def _split(bar: _Bar, room: int) -> Iterator[_Bar]:
    """A bar that is wider than the terminal goes on in further rows."""
    part: _Bar = (bar[0], [])
    for entry in bar[1]:
        if part[1] and _width(part) + entry.width > room:
            yield part
            part = (bar[0], [])
        part[1].append(entry)
    yield part


def _row(bars: list[_Bar], margin: int, room: int, usual: int) -> Iterator[Text]:
    while sum(max(_width(bar), usual) for bar in bars) > room and usual:
        usual -= 1
    keys, symbols, numerals = Text(), Text.assemble((f"{bars[0][0]:>{margin - 1}} ", "dim")), Text(" " * margin)
    for bar in bars:
        spare, extra = divmod(max(usual - _width(bar), 0), len(bar[1]))
        for line in (symbols, numerals):
            line.append("| ", "dim")
        for index, entry in enumerate(bar[1]):
            if entry.new_key:
                mark = f"[{entry.new_key}]"
                keys.pad_right(max(min(len(symbols), margin + room - len(mark)) - len(keys), 0))
                keys.append(mark, "bold magenta")
            width = entry.width + spare + (index < extra)
            symbols.append(entry.symbol.ljust(width), "yellow" if entry.doubtful else "bold")
            numerals.append(entry.numeral.ljust(width), "yellow" if entry.doubtful else "cyan")
    yield from [keys] * bool(keys)
    yield from (line.append("|", "dim") for line in (symbols, numerals))
    yield Text()
