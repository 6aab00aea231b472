"""The lead sheet as plain text: what the terminal shows, and `song.chart.txt`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from harmonize.reports.labels import key_name, label_lines
from harmonize.reports.sheet import words
from harmonize.reports.sheet.building import build_sheet
from harmonize.reports.sheet.model import PHRASE, Block, Cell, Measure, Sheet
from harmonize.reports.subject import Subject
from harmonize.reports.text import printable
from harmonize.reports.verdict import describe_authorship

# A line is pieces of text, each with the role that a terminal may colour it by.
Line = list[tuple[str, str]]
_PAGE = 80
_ROOMY_BAR = 16
# Eight bars share a row only if this share of all bars fit an eighth of it.
_FITTING = 0.85
_SIGNS = {
    "beat": ".",
    "simile": words.SIMILE,
    "push": words.PUSH,
    "off beat": words.OFF_BEAT,
    "doubt": words.DOUBT,
    "repeat": "xN",
    "ending": "1. 2.",
    "silence": words.SILENCE,
}


class _Word(NamedTuple):
    place: float  # as a share of the bar
    lines: tuple[str, ...]
    role: str
    above: str = ""

    @property
    def width(self) -> int:
        return max(map(len, self.lines)) + 1


class _Bar(NamedTuple):
    measure: Measure
    words: list[_Word]
    width: int  # the least, with its bar line


def render(subject: Subject) -> bytes:
    return "".join("".join(text for text, _ in line) + "\n" for line in chart_lines(subject)).encode()


def chart_lines(subject: Subject, columns: int | None = None) -> Iterator[Line]:
    """Rows are broken to fit `columns`. Without it they are laid out for a page, and a busy one runs over."""
    sheet = build_sheet(subject)
    yield [(sheet.title, "title")]
    if sheet.blocks:
        yield [(", ".join(words.facts(sheet)), "")]
        yield from _Chart(sheet, columns).lines()
        yield []
        if legend := words.legend(sheet):
            yield [("   ".join(f"{_SIGNS[name]} {meaning}" for name, meaning in legend.items()), "quiet")]
    elif subject.analysis.status == "empty":
        yield [("It has no pitched notes, so there is nothing to analyse.", "")]
    if subject.analysis.authorship:
        yield [(f"Authorship: {describe_authorship(subject.analysis.authorship)}. Evidence, not proof.", "")]


class _Chart:
    def __init__(self, sheet: Sheet, columns: int | None) -> None:
        self.sheet, self.breaks_rows = sheet, columns is not None
        self.bars = {id(measure): _bar(measure, sheet.label) for measure in sheet.written}
        self.margin = len(str(sheet.blocks[-1].last_bar)) + 1
        count = max((len(f" x{bar.measure.times}") for bar in self.bars.values() if bar.measure.times), default=0)
        self.room = max((columns or _PAGE) - self.margin - 1 - count, _ROOMY_BAR)
        widths = sorted(bar.width for bar in self.bars.values())
        eight = 2 * PHRASE
        takes_eight = widths[int(_FITTING * (len(widths) - 1))] <= self.room // eight and all(
            _width(row) <= self.room for block in sheet.blocks if not block.recall for row in self._rows(block, eight)
        )
        self.per_row = eight if takes_eight else PHRASE
        self.usual = min(self.room // self.per_row, max(widths[-1], _ROOMY_BAR))

    def _rows(self, block: Block, per_row: int) -> list[list[_Bar]]:
        return [[self.bars[id(measure)] for measure in row] for row in block.rows(per_row)]

    def lines(self) -> Iterator[Line]:
        after_recall = False
        for block in self.sheet.blocks:
            notes = ", ".join(str(note) for note in (block.recall, block.tempo) if note)
            yield from [[]] * (not (after_recall and block.recall))
            if block.name:
                yield [(f"[{printable(block.name)}]", "section"), *[(f" {notes}", "")] * bool(notes)]
            after_recall = bool(block.recall)
            rows = [] if block.recall else self._rows(block, self.per_row)
            for count, row in enumerate(part for whole in rows for part in self._fitted(whole)):
                yield from [[]] * (count > 0 and self.sheet.label == "both")
                yield from self._row(row)

    def _fitted(self, row: list[_Bar]) -> Iterator[list[_Bar]]:
        if not self.breaks_rows or _width(row) <= self.room:
            yield row
        elif len(row) > 1:
            half = (len(row) + 1) // 2
            yield from self._fitted(row[:half])
            yield from self._fitted(row[half:])
        else:
            yield from ([part] for part in _split(row[0], self.room))

    def _row(self, bars: list[_Bar]) -> Iterator[Line]:
        first, usual = bars[0].measure, self.usual
        while usual and sum(max(bar.width, usual) for bar in bars) > self.room:
            usual -= 1
        widths = [max(bar.width, usual) for bar in bars]
        is_last_ending = bool(first.ending) and first.ending[0] > 1
        indent = min(first.column % self.per_row * self.usual, max(self.room - sum(widths), 0)) * is_last_ending
        above, at = _Canvas(), self.margin + indent
        lines = [_Canvas() for _ in range(1 + (self.sheet.label == "both"))]
        lines[0].put(indent, f"{first.number:>{self.margin - 1}}", "quiet")
        ending = range(0)
        for bar, width in zip(bars, widths, strict=True):
            measure = bar.measure
            if measure.ending and measure.ending != ending:
                above.put(at, measure.ending_name, "sign")
            ending = measure.ending
            for line in lines:
                line.put(at, "|", "quiet")
            lines[0].put(at, ":" * measure.opens, "sign")
            start, room = at + 2 + measure.opens, width - 2 - measure.opens - bool(measure.times)
            for place, word in zip(_spread(bar.words, room), bar.words, strict=True):
                above.put(min(start + place, self.margin + self.room - len(word.above)), word.above, "key", gap=1)
                for line, text, role in zip(lines, word.lines, (word.role, "numeral"), strict=False):
                    line.put(start + place, text, role)
            at += width
            lines[0].put(at - 1, ":" * bool(measure.times), "sign")
        for line in lines:
            line.put(at, "|", "quiet")
        if times := bars[-1].measure.times:
            lines[0].put(at + 2, f"x{times}", "sign")
        yield from (canvas.line for canvas in (above, *lines) if canvas.line)


class _Canvas:
    """A line that is written from left to right."""

    def __init__(self) -> None:
        self.line: Line = []
        self.width = 0

    def put(self, column: int, text: str, role: str, gap: int = 0) -> None:
        if text:
            spaces = max(column - self.width, gap * bool(self.line))
            self.line += [(" " * spaces, ""), (text, role)]
            self.width += spaces + len(text)


def _bar(measure: Measure, label: str) -> _Bar:
    found = [_Word(0, (str(measure.meter),), "sign")] * measure.new_meter
    if measure.simile:
        found.append(_Word(0, (words.SIMILE,), "chord"))
    elif len(measure.cells) == 1 and measure.length == measure.meter.length:
        found.append(_chord(measure.cells[0], measure, label))
    else:
        for at, cell in measure.beats():
            found.append(_chord(cell, measure, label) if cell else _Word(at / measure.length, (".",), "quiet"))
    return _sized(measure, found)


def _sized(measure: Measure, found: list[_Word]) -> _Bar:
    return _Bar(measure, found, sum(word.width for word in found) + 2 + measure.opens + bool(measure.times))


def _chord(cell: Cell, measure: Measure, label: str) -> _Word:
    name, *under = label_lines(cell.named, label) if cell.named else (words.SILENCE,)
    signs = words.OFF_BEAT * bool(cell.at % measure.meter.beat) + words.PUSH * cell.pushed + words.DOUBT * cell.doubtful
    lines = (signs + name, *(" " * len(signs) + text for text in under))
    key = f"[{key_name(cell.named.key)}]" if cell.named and cell.new_key else ""
    return _Word(cell.at / measure.length, lines, "doubt" if cell.doubtful else "chord", key)


def _width(row: list[_Bar]) -> int:
    return sum(bar.width for bar in row)


def _spread(found: list[_Word], room: int) -> Iterator[int]:
    """Each word as near to its share of the bar as those around it allow."""
    free, needed = 0, sum(word.width for word in found)
    for word in found:
        place = min(max(round(word.place * room), free), room - needed)
        yield place
        free, needed = place + word.width, needed - word.width


def _split(bar: _Bar, room: int) -> list[_Bar]:
    """A bar that is wider than the terminal goes on in further rows."""
    parts: list[list[_Word]] = [[]]
    for word in bar.words:
        if parts[-1] and _sized(bar.measure, [*parts[-1], word]).width > room:
            parts.append([])
        parts[-1].append(word._replace(place=0))
    measure = bar.measure
    return [
        _sized(
            replace(measure, opens=measure.opens and part is parts[0], times=measure.times * (part is parts[-1])), part
        )
        for part in parts
    ]
