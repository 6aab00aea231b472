"""Writing once what is played several times: repeat signs, endings, and sections that are only recalled.

Bars are the same only if their chords, beats, keys and meters are, so that nothing is hidden. Numerals,
pushes and doubt may differ between the times through: the sheet shows what most of them have.
"""

import bisect
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from harmonize.reports.sheet.model import PHRASE, Block, Measure, Recall

_LONGEST_LOOP = 32  # bars, within a section
_MOST_SECTIONS_IN_A_LOOP = 16
# In bars that a repeat must save to be worth reading: any repeat, and more for an odd length and for endings.
_WORTH_IT, _ODD_LENGTH, _ENDINGS = 4, 2, 2


class _Loop(NamedTuple):
    period: int
    times: int
    ending: int = 0  # the bars at the end of the last time through that differ

    @property
    def merit(self) -> int:
        saved = self.period * (self.times - 1) - self.ending
        return saved - _ODD_LENGTH * bool(self.period % PHRASE) - _ENDINGS * bool(self.ending)


def content(measure: Measure) -> Hashable:
    chords = tuple((cell.at, cell.named and (cell.named.symbol, cell.named.key)) for cell in measure.cells)
    return measure.meter, measure.length, chords


def fold(played: list[Measure], names: dict[int, str]) -> list[Block]:
    """`names` holds the sections by the index of their first bar, and has an entry for 0."""
    blocks: list[Block] = []
    for at, measure, last in _Folder(played, names).written():
        if at in names:
            blocks.append(Block(names[at]))
        blocks[-1].measures.append(measure)
        blocks[-1].last_bar = played[last].number
    _recall_sections(blocks)
    return blocks


class _Folder:
    def __init__(self, played: list[Measure], names: dict[int, str]) -> None:
        self.played, self.names = played, names
        self.starts = [*sorted(names), len(played)]
        seen: dict[Hashable, int] = {}
        name = ""
        # Sections of different names never share a repeat sign.
        self.kinds = [
            seen.setdefault((name := names.get(at, name), content(measure)), len(seen))
            for at, measure in enumerate(played)
        ]

    def written(self) -> Iterator[tuple[int, Measure, int]]:
        """Each bar of the sheet, with its index among those played and the index reached once it is written."""
        at = column = 0
        while at < len(self.played):
            column = 0 if at in self.names else column
            if loop := column % PHRASE == 0 and self._best_loop(at):
                yield from self._write_loop(at, loop)
                at, column = at + loop.period * loop.times, 0
            else:
                self.played[at].column = column
                yield at, self.played[at], at
                at, column = at + 1, column + 1

    def _best_loop(self, at: int) -> _Loop | None:
        section = bisect.bisect(self.starts, at)
        room = self.starts[section] - at
        inner = self._best(at, range(PHRASE, min(room, _LONGEST_LOOP) + 1))
        if at not in self.names:
            return inner
        outer = self._best(at, [start - at for start in self.starts[section : section + _MOST_SECTIONS_IN_A_LOOP]])
        # Repeats do not nest, and sections that come only twice are shorter recalled, with their own repeats.
        if outer and (not inner or (outer.merit > inner.merit and (outer.times > 2 or outer.period == room))):
            return outer
        return inner

    def _best(self, at: int, periods: range | list[int]) -> _Loop | None:
        kinds, count = self.kinds, len(self.kinds)
        loops = [
            self._loop(at, period)
            for period in periods
            if period >= PHRASE and at + 2 * period <= count and kinds[at] == kinds[at + period]
        ]
        best = max(loops, key=lambda loop: loop.merit, default=None)
        return best if best and best.merit >= _WORTH_IT else None

    def _loop(self, at: int, period: int) -> _Loop:
        kinds, names = self.kinds, self.names
        end = at + period
        while end < len(kinds) and kinds[end] == kinds[end - period] and self._in_step(at, period, end):
            end += 1
        times, part = divmod(end - at, period)
        stop = at + (times + 1) * period
        if (
            period - part <= min(period // PHRASE, PHRASE)
            and stop <= len(kinds)
            and not any(bar in names or bar - period in names for bar in range(end, stop))
            and self._may_stop(at, stop)
        ):
            return _Loop(period, times + 1, period - part)
        while times > 1 and not self._may_stop(at, at + times * period):
            times -= 1
        return _Loop(period, times)

    def _in_step(self, at: int, period: int, bar: int) -> bool:
        """A section may begin inside a repeat only where one begins on the first time through."""
        return bar not in self.names or at + (bar - at) % period in self.names

    def _may_stop(self, at: int, stop: int) -> bool:
        """A repeat that has run on into other sections takes them whole, except at the end of the piece."""
        following = self.starts[bisect.bisect(self.starts, at)]
        return stop <= following or stop in self.names or stop > self.starts[-2]

    def _write_loop(self, at: int, loop: _Loop) -> Iterator[tuple[int, Measure, int]]:
        period, times, ending = loop
        stop, column = at + period * times, 0
        columns = []
        for bar in range(at, at + period):
            in_ending, closes = bar >= at + period - ending, bar == at + period - 1
            column = 0 if bar in self.names else column
            measure = _merged(self.played[bar : stop - period * in_ending : period])
            measure.column, measure.opens, measure.times = column, bar == at, times * closes
            measure.ending = range(1, times) if in_ending else range(0)
            yield bar, measure, stop - 1 if closes else bar
            columns.append(column)
            column += 1
        for bar in range(-ending, 0):
            measure = self.played[stop + bar]
            measure.column, measure.ending = columns[bar], range(times, times + 1)
            yield -1, measure, stop - 1


def _merged(passes: list[Measure]) -> Measure:
    cells = [
        replace(
            same[0],
            ticks=[tick for cell in same for tick in cell.ticks],
            confidence=sum(cell.confidence for cell in same) / len(same),
            pushed=2 * sum(cell.pushed for cell in same) > len(same),
            held=all(cell.held for cell in same),
            new_key=any(cell.new_key for cell in same),
        )
        for same in zip(*(measure.cells for measure in passes), strict=True)
    ]
    return replace(passes[0], cells=cells, new_meter=any(measure.new_meter for measure in passes))


def _recall_sections(blocks: list[Block]) -> None:
    earlier: dict[Hashable, Block] = {}
    for block in blocks:
        measures = block.measures
        opened, closed = sum(bar.opens for bar in measures), sum(bool(bar.times) for bar in measures)
        if len(measures) < PHRASE or opened != closed:
            continue
        times = _times(block)
        signs = None if times else tuple((bar.opens, bar.times, bar.ending) for bar in measures)
        original = earlier.setdefault((tuple(map(content, measures)), signs), block)
        if original is not block:
            last_bar = original.measures[-1].number if times else original.last_bar
            counts = times != 1 or _times(original) != 1
            block.recall = Recall(original, original.measures[0].number, last_bar, times if counts else None)


def _times(block: Block) -> int | None:
    """How often it is played, unless it has repeats or endings inside it."""
    first, *rest, last = block.measures
    plain = not (first.times or last.opens or last.ending or any(bar.opens or bar.times for bar in rest))
    return (last.times or 1) if plain else None
