"""RomanText (Tymoczko et al. 2019), as music21 reads it."""

import itertools
import os
from fractions import Fraction
from functools import lru_cache

import numpy as np

from harmonize.reports.subject import Subject
from harmonize.reports.text import printable
from harmonize.theory.key import Key
from harmonize.theory.pitch import note_name

_NO_CHORD = "NC"


def _key_token(key: Key) -> str:
    return f"{note_name(key.tonic).lower() if key.minor else note_name(key.tonic)}:"


@lru_cache(maxsize=1024)
def _fraction(beat: float) -> Fraction:
    return Fraction(beat).limit_denominator(12)


def _time_signature(numerator: int, denominator: int) -> str:
    # music21 would count 3/8 as one beat.
    return f"Time Signature: {'slow ' if numerator == 3 and denominator >= 8 else ''}{numerator}/{denominator}"


def render(subject: Subject) -> bytes:
    title = printable(os.path.basename(subject.analysis.file or ""))
    head = [f"Title: {title}", f"Analyst: harmonize {subject.analysis.versions['harmonize']} (model-labelled)", ""]
    return "\n".join([*head, *(_bar_lines(subject) if subject.chords else ["m1 C: NC"]), ""]).encode()


def _bar_lines(subject: Subject) -> list[str]:
    pulse, chords = subject.findings.pulse, subject.chords
    bars = pulse.bars
    first_bar, beats = int(bars.number[0]), bars.beats.tolist()
    events: list[tuple[int, Key | None, str]] = [
        (chord.start, chord.named.key, str(chord.named.numeral)) for chord in chords
    ]
    silences = [before.end for before, after in itertools.pairwise(chords) if before.end < after.start]
    events = sorted([*events, *((tick, None, _NO_CHORD) for tick in silences)], key=lambda event: event[0])

    # Beats are written to the nearest sixteenth or triplet, which is what the format can express.
    quarters = pulse.quarters(np.array([tick for tick, _, _ in events]))
    straight, triplet = np.rint(quarters * 4) / 4, np.rint(quarters * 3) / 3
    quarters = np.where(np.abs(triplet - quarters) < 0.01, triplet, straight).clip(
        0, bars.start[-1] + bars.length[-1] - 0.25
    )
    by_bar: dict[int, dict[Fraction, tuple[Key | None, str]]] = {}
    for row, beat, (_, key, roman) in zip(
        bars.index(quarters).tolist(), bars.beat(quarters).tolist(), events, strict=True
    ):
        by_bar.setdefault(row, {})[_fraction(beat)] = key, roman

    lines = []
    openings = bars.beat(bars.start).tolist()
    meters = list(zip(bars.numerator.tolist(), bars.denominator.tolist(), strict=True))
    meter, key, held = (0, 0), None, _NO_CHORD
    last_row = max(int(bars.index(pulse.quarters(chords[-1].end) - 0.125)), max(by_bar))
    for row in range(last_row + 1):
        labels = by_bar.get(row, {})
        opening, new_meter = _fraction(openings[row]), meters[row]
        # Silence before the first chord, a change of meter and the last bar are spelled out, to keep bars aligned.
        if opening not in labels and (held == _NO_CHORD or new_meter != meter or row == last_row):
            labels = {opening: (key or chords[0].named.key, held), **labels}
        if new_meter != meter:
            meter = new_meter
            lines.append(_time_signature(*meter))
        words = [f"m{row + first_bar}"]
        for beat, (chord_key, held) in labels.items():
            if beat != 1:
                words.append(f"b{min(float(beat), beats[row] + 0.99):.4g}")
            if chord_key and chord_key != key:
                key = chord_key
                words.append(_key_token(key))
            words.append(held)
        if labels:
            lines.append(" ".join(words))
    return lines
