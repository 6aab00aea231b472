"""One self-contained page for a piece: a piano roll under its keys and chords."""

import os

import numpy as np

from harmonize.reports.subject import Subject
from harmonize.reports.verdict import CAVEAT, describe_authorship
from harmonize.reports.web_page import page_around_data, script_json
from harmonize.results import DOUBTFUL
from harmonize.theory.pitch import note_name, pitch_class


def render(subject: Subject) -> bytes:
    analysis, song = subject.analysis, subject.song
    notes, timeline, bars = song.notes, song.timeline, song.bars

    def milliseconds(ticks: np.ndarray) -> list[int]:
        return np.rint(1000 * timeline.seconds(ticks)).astype(int).tolist()

    chords = [
        {
            **{name: getattr(chord, name) for name in ("bar", "beat", "key", "symbol", "bass", "confidence")},
            "start": round(1000 * chord.start_seconds),
            "end": round(1000 * chord.end_seconds),
            "roman": span.named.numeral.plain,
            "function": span.named.numeral.function,
            "tones": [note_name(tone) for tone in span.named.symbol.tones],
            "classes": [pitch_class(tone) for tone in span.named.symbol.tones],
            "doubtful": chord.confidence < DOUBTFUL,
        }
        for chord, span in zip(subject.labels, subject.chords, strict=True)
    ]
    data = {
        "key": analysis.key,
        "duration": round(1000 * (analysis.duration_seconds or 0)),
        "authorship": analysis.authorship and f"{describe_authorship(analysis.authorship)}. {CAVEAT}",
        "warnings": [warning.message for warning in analysis.warnings],
        "chords": chords,
        "bars": {"start": milliseconds(timeline.quarters.inverse(bars.start)), "first": int(bars.number[0])},
        "notes": {
            "start": milliseconds(notes["start"]),
            "end": milliseconds(notes["release"]),
            "pitch": notes["pitch"].tolist(),
        },
    }
    before, after = page_around_data("piece", os.path.basename(analysis.file or ""))
    return before + script_json(data) + after
