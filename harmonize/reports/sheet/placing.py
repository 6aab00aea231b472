"""Chords onto the beats of their bars, as a player counts them."""

import bisect
import math
from typing import NamedTuple

import numpy as np

from harmonize.findings import ChordSpan
from harmonize.music.pulse import Pulse
from harmonize.reports.sheet.model import EIGHTH, QUARTER, SIXTEENTH, WHOLE, Cell, Measure, Meter


class _Change(NamedTuple):
    place: int
    chord: ChordSpan | None
    tick: int
    pushed: bool = False


class _BarLines:
    """Places are sixty-fourth notes from the start of the pulse."""

    def __init__(self, pulse: Pulse) -> None:
        bars = pulse.bars
        self.numbers = bars.number.tolist()
        self.meters = list(map(Meter, bars.numerator.tolist(), bars.denominator.tolist(), strict=True))
        edges = np.rint(QUARTER * np.append(bars.start, bars.downbeat[-1] + bars.length[-1])).astype(np.int64)
        self.ticks = pulse.quarters.inverse(bars.start).clip(0).tolist()
        self.edges: list[int] = edges.tolist()
        if bars.downbeat[0] < bars.start[0]:  # A pickup is written in whole beats.
            self.edges[0] -= (self.edges[0] - self.edges[1]) % self.meters[0].beat

    def row(self, place: float) -> int:
        return min(max(bisect.bisect(self.edges, place) - 1, 0), len(self.meters) - 1)

    def around(self, place: float) -> tuple[int, int, int]:
        """The nearest sixteenth, the beat at or before it, and the beat after it."""
        row = self.row(place + SIXTEENTH / 2)
        start, stop, beat = self.edges[row], self.edges[row + 1], self.meters[row].beat
        inside = min(max(math.floor((place - start) / SIXTEENTH + 0.5), 0) * SIXTEENTH, stop - start)
        before = start + inside // beat * beat
        return start + inside, before, min(before + beat, stop)

    def measure(self, row: int, cells: list[Cell]) -> Measure:
        meter, length = self.meters[row], max(self.edges[row + 1] - self.edges[row], 1)
        if length != meter.length and self.numbers[row] > 0:  # Cut short by the next meter.
            unit = math.gcd(length, WHOLE // meter.denominator)
            meter = Meter(length // unit, WHOLE // unit)
        return Measure(self.numbers[row], meter, length, cells)


def place_chords(chords: tuple[ChordSpan, ...], pulse: Pulse, first_bar: int, last_bar: int) -> list[Measure]:
    """Every bar as it is played, from `first_bar` to `last_bar` and further if a chord begins outside them."""
    lines = _BarLines(pulse)
    changes = _changes(chords, pulse, lines)
    first = min(first_bar - lines.numbers[0], lines.row(changes[0].place))
    last = max(last_bar - lines.numbers[0], lines.row(changes[-1].place))
    measures, sounding, waiting = [], None, changes[::-1]
    for row in range(first, last + 1):
        start, cells = lines.edges[row], []
        if not waiting or waiting[-1].place > start:
            cells.append(_cell(_Change(start, sounding, lines.ticks[row]), start, held=row > first))
        while waiting and waiting[-1].place < lines.edges[row + 1]:
            change = waiting.pop()
            cells.append(_cell(change, start))
            sounding = change.chord
        measures.append(lines.measure(row, cells))
    return measures


def _cell(change: _Change, bar_start: int, held: bool = False) -> Cell:
    named, confidence = (change.chord.named, change.chord.confidence) if change.chord else (None, 1.0)
    return Cell(change.place - bar_start, named, [change.tick], confidence, change.pushed, held)


def _changes(chords: tuple[ChordSpan, ...], pulse: Pulse, lines: _BarLines) -> list[_Change]:
    times = (QUARTER * pulse.quarters(np.array([chord[:2] for chord in chords]))).tolist()
    # In free time, a sixteenth early is only a player's touch.
    least_push = SIXTEENTH if pulse.timing == "grid" else EIGHTH
    changes: list[_Change] = []
    for row, (chord, (start, end)) in enumerate(zip(chords, times, strict=True)):
        place, before, after = lines.around(start)
        taken, pushed = changes[-1].place if changes else -math.inf, False
        if place > before and after - place <= EIGHTH and end > after + 1.5 * SIXTEENTH:
            place, pushed = after, after - place >= least_push
        elif place - before <= SIXTEENTH and before > taken:
            place = before
        if place <= taken < start + SIXTEENTH:
            place = lines.around(taken + SIXTEENTH)[0]
        place = min(place, max(lines.edges[-1] - SIXTEENTH, lines.edges[-2]))
        if place <= taken:  # The one before is too short to write.
            place = changes.pop().place
        changes.append(_Change(place, chord, chord.start, pushed))
        if row + 1 < len(chords) and chord.end < chords[row + 1].start:
            silence = max(lines.around(end - EIGHTH - SIXTEENTH)[2], lines.around(place)[2])
            if silence + EIGHTH < times[row + 1][0]:
                changes.append(_Change(silence, None, chord.end))
    return changes
