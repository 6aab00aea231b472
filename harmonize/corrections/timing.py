"""Where each row's chord begins and ends in the song."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from harmonize.corrections.reading import Entry
from harmonize.corrections.table import Row, Table
from harmonize.music.song import Song
from harmonize.music.timeline import Bars

# A spreadsheet saves seconds as it shows them, often to two places.
_ROUNDING_SECONDS = 0.02
# In quarter notes: the rounding of a beat, and how far a note may reach into a rest.
_ROUNDING_QUARTERS, _OVERHANG = 0.03, 0.4


class Timed(NamedTuple):
    start: int  # ticks
    end: int
    entry: Entry


def timed_chords(table: Table, entries: list[Entry], song: Song, sounding: np.ndarray) -> list[Timed]:
    """In order, and without the silences. Gaps are filled where `sounding`, rows of start and end, has music."""
    last_start, last_end = (
        max((entry.row.number(column) or 0 for entry in entries if entry.symbol), default=0)
        for column in ("start_seconds", "end_seconds")
    )
    table.check_fit(last_start, last_end, float(song.timeline.seconds(song.end_tick)))
    rows = []
    for entry in entries:
        with table.at(entry.row.line):
            start, end = _start(entry.row, song), _tick(entry.row, "end", song)
            if end is not None and end <= start:
                raise ValueError("the chord ends before it begins")
            if entry.symbol and start >= song.end_tick:
                raise ValueError("the chord begins after the last note of the MIDI file")
        rows.append(Timed(start, song.end_tick if end is None else min(end, song.end_tick), entry))
    rows.sort(key=lambda timed: timed.start)
    for index, (timed, following) in enumerate(pairwise(rows.copy())):
        if timed.start == following.start:
            raise table.problem(f"the chord begins with that of line {timed.entry.row.line}", following.entry.row.line)
        rows[index] = timed._replace(end=min(timed.end, following.start))
    return [timed for timed in _without_gaps(rows, song, sounding) if timed.entry.symbol]


def _tick(row: Row, edge: str, song: Song) -> int | None:
    """Seconds decide, and the tick makes them exact where it agrees."""
    seconds, tick = row.number(f"{edge}_seconds"), row.number(f"{edge}_tick")
    if tick is not None and (seconds is None or abs(song.timeline.seconds(tick) - seconds) <= _ROUNDING_SECONDS):
        return round(tick)
    return None if seconds is None else int(song.timeline.seconds.inverse(seconds))


def _start(row: Row, song: Song) -> int:
    start, counted, tick = _tick(row, "start", song), _counted(row, song), row.number("start_tick")
    quarters = song.timeline.quarters
    if start is None:
        if counted is None:
            raise ValueError("the chord has no start; give start_seconds, or bar and beat")
        return max(int(quarters.inverse(counted)), 0)
    # The tick sides with the seconds if the bar was edited, and with the bar if the seconds were.
    witness = start if tick is None else tick
    if counted is not None and abs(quarters(witness) - counted) > _ROUNDING_QUARTERS:
        raise ValueError(
            "bar and beat, start_tick and start_seconds name different places in this MIDI file; "
            "keep one of the three and clear the others"
        )
    return start


def _counted(row: Row, song: Song) -> float | None:
    """The quarter note that the row's bar and beat name."""
    if (bar := row.number("bar")) is None:
        return None
    bars = song.bars
    if not (bar.is_integer() and 0 <= (index := int(bar) - int(bars.number[0])) < len(bars.number)):
        raise ValueError(f"the MIDI file has no bar {bar:g}")
    meter = Bars(*(column[index : index + 1] for column in vars(bars).values()))
    return float(meter.downbeat[0] + ((row.number("beat") or 1) - 1) * meter.length[0] / meter.beats[0])


def sounding_stretches(song: Song) -> np.ndarray:
    starts, reach = song.notes["start"], np.maximum.accumulate(song.notes["release"])
    resting = np.flatnonzero(starts[1:] > reach[:-1])
    return np.column_stack([starts[np.append(0, resting + 1)], reach[np.append(resting, -1)]])


def _without_gaps(rows: list[Timed], song: Song, sounding: np.ndarray) -> list[Timed]:
    """A deleted row's music goes to the chord before it or, after a bar's rest, to the one that follows."""
    quarters, bars = song.timeline.quarters, song.bars
    begins, ends = sounding.T.copy()
    bar_lengths, rows = bars.length, rows.copy()
    for index in range(len(rows) + 1):
        opens = rows[index - 1].end if index else 0
        closes = rows[index].start if index < len(rows) else song.end_tick
        if closes <= opens:
            continue
        inside = slice(np.searchsorted(ends, opens, side="right"), np.searchsorted(begins, closes))
        first, last = begins[inside].clip(opens), ends[inside].clip(max=closes)
        rests_from, rests_to = np.append(opens, last), np.append(first, closes)
        lengths = quarters(rests_to) - quarters(rests_from)
        overhangs = (quarters(last) - quarters(opens) < _OVERHANG) | (quarters(closes) - quarters(first) < _OVERHANG)
        if overhangs.all() and (lengths.any() or index in (0, len(rows))):
            continue
        rest = int(lengths.argmax()) if index else 0
        is_a_rest = index == 0 or lengths[rest] >= bar_lengths[bars.index(quarters(rests_from[rest]))]
        if index:
            rows[index - 1] = rows[index - 1]._replace(end=int(rests_from[rest]) if is_a_rest else closes)
        if is_a_rest and index < len(rows) and quarters(closes) - quarters(rests_to[rest]) >= _OVERHANG:
            rows[index] = rows[index]._replace(start=int(rests_to[rest]))
    return rows
