"""One self-contained page for a piece: a piano roll under its keys and chords."""

import os

import numpy as np

from harmonize.analysis import DOUBTFUL
from harmonize.reports.piece import Piece
from harmonize.reports.verdict import CAVEAT, describe_authorship
from harmonize.reports.web_page import page_around_data, script_json
from harmonize.theory.labels import sounding_classes, tone_names
from harmonize.theory.numerals import harmonic_function, plain_numeral


def render(piece: Piece) -> bytes:
    analysis, song = piece.analysis, piece.song
    notes, timeline, bars = song.notes, song.timeline, song.bars

    def milliseconds(ticks: np.ndarray) -> list[int]:
        return np.rint(1000 * timeline.seconds(ticks)).astype(int).tolist()

    chords = [
        {
            **{name: getattr(chord, name) for name in ("bar", "beat", "key", "symbol", "bass", "confidence")},
            "start": round(1000 * chord.start_seconds),
            "end": round(1000 * chord.end_seconds),
            "roman": plain_numeral(chord.roman),
            "function": harmonic_function(chord.roman),
            "tones": tone_names(chord.symbol),
            "classes": sounding_classes(chord.symbol),
            "doubtful": chord.confidence < DOUBTFUL,
        }
        for chord in piece.chords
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
