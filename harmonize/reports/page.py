"""One self-contained page for a piece: a piano roll under its keys and chords, and the lead sheet."""

import html
import os

import numpy as np

from harmonize.findings import ChordSpan
from harmonize.reports.labels import key_name
from harmonize.reports.sheet.building import build_sheet
from harmonize.reports.sheet_html import milliseconds, sheet_html
from harmonize.reports.subject import Subject
from harmonize.reports.verdict import CAVEAT, describe_authorship
from harmonize.reports.web_page import page_around_data, relative_url, script_json
from harmonize.results import DOUBTFUL
from harmonize.theory.pitch import note_name, pitch_class

# In quarter notes: a chord that begins this close before a beat is counted on it.
_ON_THE_BEAT = 0.02


def render(subject: Subject) -> bytes:
    analysis, notes, pulse = subject.analysis, subject.song.notes, subject.findings.pulse
    seconds, sheet = subject.song.timeline.seconds, build_sheet(subject)
    data = {
        "key": subject.findings.key and key_name(subject.findings.key),
        "duration": round(1000 * (analysis.duration_seconds or 0)),
        "warnings": [warning.message for warning in analysis.warnings],
        "isTransposed": sheet.original_key is not None,
        "chords": _chords(subject),
        "bars": {
            "start": milliseconds(seconds, pulse.quarters.inverse(pulse.bars.start).clip(0)),
            "first": int(pulse.bars.number[0]),
        },
        "notes": {
            "start": milliseconds(seconds, notes["start"]),
            "end": milliseconds(seconds, notes["release"]),
            "pitch": notes["pitch"].tolist(),
        },
    }
    authorship = analysis.authorship and f"Authorship: {describe_authorship(analysis.authorship)}. {CAVEAT}"
    before, after = page_around_data(
        "piece",
        os.path.basename(analysis.file or ""),
        back=f'<nav><a href="{relative_url(subject.index)}">All files</a></nav>' if subject.index else "",
        notice=_notice(subject),
        sheet=sheet_html(sheet, seconds),
        authorship=html.escape(authorship or ""),
    )
    return before + script_json(data) + after


def _notice(subject: Subject) -> str:
    if not len(subject.song.notes):
        return "There is nothing to show: this file has no pitched notes, and drums are not analysed."
    if not subject.chords:
        return "This page was made with --only authorship, so it has the notes but no keys, chords or lead sheet."
    return ""


def _chords(subject: Subject) -> list[dict[str, object]]:
    pulse, seconds = subject.findings.pulse, subject.song.timeline.seconds
    start, end = np.array([chord[:2] for chord in subject.chords], np.int64).reshape(-1, 2).T
    quarters = pulse.quarters(start) + _ON_THE_BEAT
    places = zip(
        milliseconds(seconds, start),
        milliseconds(seconds, end),
        pulse.bars.number[pulse.bars.index(quarters)].tolist(),
        (np.floor(pulse.bars.beat(quarters) * 12) / 12).clip(1).round(2).tolist(),
        strict=True,
    )
    return [
        dict(zip(("start", "end", "bar", "beat"), place, strict=True)) | _reading(chord)
        for chord, place in zip(subject.chords, places, strict=True)
    ]


def _reading(chord: ChordSpan) -> dict[str, object]:
    symbol, numeral = chord.named.symbol, chord.named.numeral
    return {
        "key": key_name(chord.named.key),
        "symbol": str(symbol),
        "roman": numeral.plain,
        "function": numeral.function,
        "tones": [note_name(tone) for tone in symbol.tones],
        "bass": note_name(symbol.bass),
        "classes": [pitch_class(tone) for tone in (*symbol.tones, symbol.bass)],
        "confidence": chord.confidence,
        "doubtful": chord.confidence < DOUBTFUL,
        "alternatives": [(str(named.symbol), confidence) for named, confidence in chord.alternatives],
    }
