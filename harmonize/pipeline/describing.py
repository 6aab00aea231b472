"""Findings as the public Analysis, whose names are text."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from harmonize.findings import ChordSpan, Findings
from harmonize.music.song import Song
from harmonize.pipeline.plan import Plan
from harmonize.pipeline.sources import Source
from harmonize.results import Analysis, ChordLabel
from harmonize.theory.naming import NamedChord
from harmonize.theory.pitch import note_name


def describe(source: Source, song: Song, findings: Findings, plan: Plan) -> Analysis:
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
        ChordLabel(*time, *_names(chord.named), chord.confidence) for time, chord in zip(times, chords, strict=True)
    )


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
