"""Findings as the public Analysis, whose names are text."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from harmonize.findings import ChordSpan, Findings
from harmonize.music.fingerprint import fingerprint
from harmonize.music.pulse import Pulse
from harmonize.music.song import Song
from harmonize.pipeline.plan import Plan
from harmonize.pipeline.sources import Source
from harmonize.results import Alternative, Analysis, Bar, ChordLabel
from harmonize.theory.naming import NamedChord
from harmonize.theory.pitch import note_name

# In quarter notes.
_LAST_NOTE_OVERHANG = 0.2


def describe(source: Source, song: Song, findings: Findings, plan: Plan) -> Analysis:
    has_bars = "harmony" in plan.tasks and len(song.notes) > 0
    return Analysis(
        source.name,
        source.sha256,
        "ok" if len(song.notes) else "empty",
        warnings=tuple(song.warnings),
        duration_seconds=round(float(song.timeline.seconds(song.end_tick)), 4),
        ticks_per_beat=song.timeline.ticks_per_beat,
        key=str(findings.key) if findings.key else None,
        chords=chord_labels(findings.chords, song) if "harmony" in plan.tasks else None,
        authorship=findings.authorship,
        versions=plan.versions,
        mode=findings.key.mode if findings.key else None,
        key_confidence=findings.key_confidence,
        key_alternative=str(findings.key_alternative) if findings.key_alternative else None,
        timing=findings.pulse.timing if has_bars else None,
        bars=_bars(findings.pulse, song) if has_bars else None,
        fingerprint=fingerprint(song),
        sections=findings.sections,
    )


def _bars(pulse: Pulse, song: Song) -> tuple[Bar, ...]:
    """Those that hold music. A bar that is cut short has only the beats that it reaches."""
    bars, ticks = pulse.bars, pulse.quarters.exact_inverse
    count = int(bars.index(pulse.quarters(song.end_tick) - _LAST_NOTE_OVERHANG)) + 1
    quarters = bars.all_beats()[0]
    seconds = song.timeline.seconds(ticks(quarters).clip(0)).round(3).tolist()
    firsts = pairwise(np.searchsorted(bars.index(quarters), np.arange(count + 1)).tolist())
    starts = np.rint(ticks(bars.start[:count]).clip(0)).astype(np.int64).tolist()
    return tuple(
        map(Bar, bars.number.tolist(), starts, [tuple(seconds[first:last]) for first, last in firsts], strict=False)
    )


def chord_labels(chords: tuple[ChordSpan, ...], song: Song) -> tuple[ChordLabel, ...]:
    start, end = np.array([chord[:2] for chord in chords], np.int64).reshape(-1, 2).T
    quarters, seconds, bars = song.timeline.quarters(start), song.timeline.seconds, song.bars
    # A boundary within a tick of a beat is on it.
    nearest = np.rint(quarters * 12) / 12
    quarters = np.where(np.abs(quarters - nearest) <= max(1 / song.timeline.ticks_per_beat, 0.004), nearest, quarters)
    places = (bars.number[bars.index(quarters)], bars.beat(quarters).round(3), start, end)
    times: Iterable[tuple[int, float, int, int, float, float]] = zip(
        *(column.tolist() for column in (*places, seconds(start).round(4), seconds(end).round(4))), strict=True
    )
    return tuple(
        ChordLabel(*time, *_names(chord.named), chord.confidence, chord.named.chord.extensions, _alternatives(chord))
        for time, chord in zip(times, chords, strict=True)
    )


def _alternatives(chord: ChordSpan) -> tuple[Alternative, ...]:
    return tuple([Alternative(*_symbol_and_numeral(named), confidence) for named, confidence in chord.alternatives])


@lru_cache(maxsize=16384)
def _symbol_and_numeral(named: NamedChord) -> tuple[str, str]:
    return str(named.symbol), str(named.numeral)


@lru_cache(maxsize=16384)
def _names(named: NamedChord) -> tuple[str, str, str, str, str, str, str, str]:
    """The fields of a ChordLabel from `key` to `bass`."""
    return (
        str(named.key),
        str(named.numeral),
        note_name(named.local.tonic),
        str(named.symbol),
        named.symbol.harte,
        note_name(named.root),
        named.chord.quality,
        note_name(named.bass),
    )
