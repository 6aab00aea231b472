"""The lead sheet as the page has it: text that prints, fits a phone and can be read aloud."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from html import escape

import numpy as np

from harmonize.music.timeline import Ramp
from harmonize.reports.labels import key_name, label_lines
from harmonize.reports.sheet import words
from harmonize.reports.sheet.model import PHRASE, Block, Cell, Measure, Sheet
from harmonize.reports.text import printable

_SIGNS = {
    "beat": '<span class="beat">/</span>',
    "simile": f"<b>{words.SIMILE}</b>",
    "push": f"<b>{escape(words.PUSH)}</b>",
    "off beat": f"<b>{escape(words.OFF_BEAT)}</b>",
    "doubt": '<span class="doubt"><b>dotted</b></span>',
    "repeat": "<b>xN</b>",
    "ending": "<b>1. 2.</b>",
    "silence": f"<b>{words.SILENCE}</b>",
}
# In letters: what a row holds on A4 at full size, and four bars on a phone.
_PAGE_WIDTH, _PHONE_WIDTH = 66, 40
# In ems on paper: the title and legend, the space above a section, its name, a line of chords and one of numerals.
_AROUND, _SPACE, _HEADING, _CHORDS, _NUMERALS = 8.0, 0.55, 1.35, 1.95, 0.85
# The height of A4 inside its margins, and the largest and the smallest type, in points.
_PAGE_POINTS, _LARGEST, _SMALLEST = 740, 13.0, 8.5


def sheet_html(sheet: Sheet, seconds: Ramp) -> str:
    return "".join(_Drawing(sheet, seconds).parts()) if sheet.blocks else ""


def _letters(measure: Measure, label: str) -> float:
    """About how wide a bar must be."""
    if measure.simile:
        return 3
    names = (label_lines(cell.named, label) if cell.named else (words.SILENCE,) for cell in measure.cells)
    chords = sum(max(len(name), 0.7 * max(map(len, under), default=0)) + 1 for name, *under in names)
    beats = max(measure.length // measure.meter.beat - len(measure.cells), 0) * (len(measure.cells) > 1)
    marks = sum(cell.pushed + bool(cell.at % measure.meter.beat) for cell in measure.cells)
    return 1 + chords + beats + 0.7 * marks + 3 * measure.new_meter + 1.5 * (measure.opens + bool(measure.times))


class _Drawing:
    def __init__(self, sheet: Sheet, seconds: Ramp) -> None:
        self.sheet, self.seconds = sheet, seconds
        self.widths = {id(measure): _letters(measure, sheet.label) for measure in sheet.written}
        # A recalled section is followed, as it plays, where it is written.
        self.ticks: dict[int, list[int]] = defaultdict(list)
        for block in sheet.blocks:
            for written, played in zip(
                (block.recall.block if block.recall else block).measures, block.measures, strict=True
            ):
                for cell, own in zip(written.cells, played.cells, strict=True):
                    self.ticks[id(cell)] += own.ticks
        # Four bars to a row read best, but not at the price of a third page.
        self.per_row = min((PHRASE, 2 * PHRASE), key=self._badness)
        self.points = self._type_size(self.per_row)[1]

    def _rows(self, per_row: int) -> Iterator[list[Measure]]:
        return (row for block in self.sheet.blocks if not block.recall for row in block.rows(per_row))

    def _type_size(self, per_row: int) -> tuple[float, float]:
        """The pages that it takes, and the size in points that fills them."""
        rows = list(self._rows(per_row))
        ems = _AROUND + sum(_SPACE + _HEADING * (not _is_in_the_margin(block)) for block in self.sheet.blocks)
        ems += len(rows) * (_CHORDS + _NUMERALS * (self.sheet.label == "both")) + 0.9 * sum(map(_is_tall, rows))
        widest = max(sum(self.widths[id(measure)] for measure in row) for row in rows)
        largest = min(_LARGEST, max(_LARGEST * _PAGE_WIDTH / widest, _SMALLEST))
        if (points := min(_PAGE_POINTS / ems, largest)) >= min(largest, 11):
            return 1, points
        points = max(min(2 * _PAGE_POINTS / (ems + _AROUND), largest), _SMALLEST)
        return max(round(points * ems / _PAGE_POINTS + 0.45), 2), points

    def _badness(self, per_row: int) -> tuple[bool, float]:
        pages, points = self._type_size(per_row)
        squeezed = sum(width > _LARGEST / points * _PAGE_WIDTH / per_row for width in self.widths.values())
        return pages > 2, pages - points / 2 + 8 * squeezed / len(self.widths)

    def parts(self) -> Iterator[str]:
        sheet = self.sheet
        yield f'<section id="sheet" aria-label="Lead sheet" style="--print:{self.points:.1f}pt"><header>'
        yield f"<h2>{escape(sheet.title)}</h2><p>{' &middot; '.join(words.facts(sheet))}</p></header>"
        for block in sheet.blocks:
            yield from self._block(block)
        signs = (f"<span>{_SIGNS[name]} {meaning}</span>" for name, meaning in words.legend(sheet).items())
        yield f'<p id="signs">{" ".join(signs)}</p></section>'

    def _block(self, block: Block) -> Iterator[str]:
        if block.name:
            notes = ", ".join(str(note) for note in (block.recall, block.tempo) if note)
            kind = ' class="recall"' if block.recall else ' class="letter"' * _is_in_the_margin(block)
            yield f"<h3{kind}><span>{escape(printable(block.name))}</span> {notes}</h3>"
        for row in () if block.recall else block.rows(self.per_row):
            yield from self._row(row)

    def _row(self, row: list[Measure]) -> Iterator[str]:
        """In groups of four bars, which a narrow screen sets under each other."""
        indent = row[0].column % self.per_row if row[0].ending and row[0].ending[0] > 1 else 0
        slots = [*[None] * indent, *row, *[None] * (self.per_row - indent - len(row))]
        yield f'<div class="row{" tall" * _is_tall(row)}">'
        for first in range(0, self.per_row, PHRASE):
            measures = [measure for measure in slots[first : first + PHRASE] if measure]
            is_busy = sum(self.widths[id(measure)] for measure in measures) > _PHONE_WIDTH
            yield f'<div class="four{" busy" * is_busy}{" unused" * (not measures)}">'
            for before, measure in itertools.islice(itertools.pairwise([None, *slots]), first, first + PHRASE):
                yield self._bar(measure, before) if measure else "<i></i>"
            yield "</div>"
        yield "</div>"

    def _bar(self, measure: Measure, before: Measure | None) -> str:
        parts, told = [], [f"Bar {measure.number}", *["repeat from here"] * measure.opens]
        if measure.ending and (not before or before.ending != measure.ending):
            parts.append(f'<span class="above">{measure.ending_name}</span>')
        if measure.new_meter:
            parts.append(f'<span class="meter">{measure.meter}</span>')
        if measure.simile:
            times = self._times([tick for cell in measure.cells for tick in self.ticks[id(cell)]])
            parts.append(
                f'<button class="simile" {times} aria-label="the bar before again"><b>{words.SIMILE}</b></button>'
            )
        elif len(measure.cells) == 1 and measure.length == measure.meter.length:
            parts.append(self._chord(measure.cells[0], measure))
        else:
            beat = '<span class="beat" aria-hidden="true">/</span>'
            parts += [self._chord(cell, measure) if cell else beat for _, cell in measure.beats()]
        if measure.times:
            parts.append(f'<span class="times">x{measure.times}</span>')
            told.append(f"repeat, {measure.times} times in all")
        kinds = " opens" * measure.opens + " closes" * bool(measure.times) + " ending" * bool(measure.ending)
        head = f'class="bar{kinds}" role="group" aria-label="{", ".join(told)}"'
        number = f'<span class="number{" first" * (not before)}" aria-hidden="true">{measure.number}</span>'
        return f"<div {head}>{number * (not before or measure.column % 2 == 0)}{' '.join(parts)}</div>"

    def _chord(self, cell: Cell, measure: Measure) -> str:
        name, *under = label_lines(cell.named, self.sheet.label) if cell.named else (words.SILENCE,)
        signs = words.OFF_BEAT * bool(cell.at % measure.meter.beat) + words.PUSH * cell.pushed
        key = key_name(cell.named.key) if cell.named and cell.new_key else ""
        told = [name if cell.named else "no chord", *under, f"beat {1 + cell.at / measure.meter.beat:.3g}"]
        told += [f"in {key}"] * bool(key) + ["pushed"] * cell.pushed + ["doubtful"] * cell.doubtful
        content = f'<span class="above key">{key}</span>' * bool(key) + f"<small>{escape(signs)}</small>" * bool(signs)
        content += f"<span><b>{name}</b>{''.join(f' <i>{text}</i>' for text in under)}</span>"
        kind = ' class="doubt"' * cell.doubtful
        return f'<button{kind} {self._times(self.ticks[id(cell)])} aria-label="{", ".join(told)}">{content}</button>'

    def _times(self, ticks: list[int]) -> str:
        return f'data-at="{" ".join(map(str, milliseconds(self.seconds, ticks)))}"'


def milliseconds(seconds: Ramp, ticks: np.ndarray | list[int]) -> list[int]:
    return np.rint(1000 * seconds(np.asarray(ticks))).astype(int).tolist()


def _is_in_the_margin(block: Block) -> bool:
    return len(block.name) <= 1 and not (block.recall or block.tempo)


def _is_tall(row: list[Measure]) -> bool:
    """Whether something stands above its chords."""
    return any(measure.ending or any(cell.new_key for cell in measure.cells) for measure in row)
