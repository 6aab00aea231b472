"""Chords as keyboards and guitars play them."""

from random import Random
from typing import Literal

from harmonize.theory.chord import Chord
from harmonize.training.harmony.arranging.chart import Chart, Note, above, pulse, rhythm, strokes

# `stacked` and `spread` have the bass at the bottom; the others need a bass line under them.
Voicing = Literal["stacked", "spread", "close", "rootless", "open"]
_ARPEGGIOS = ([0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5], [0, 2, 1, 3, 4, 5], [0, 2, 3, 1, 4, 5], [0, 2, 1, 2, 3, 4, 5])


def voice(chord: Chord, voicing: Voicing, floor: int, random: Random) -> list[int]:
    """Every tone that names the chord; a plain fifth, and the root over a bass, may be left out."""
    root, *others = tones = list(chord.all_pitch_classes)
    fifth = (root + 7) % 12
    is_rich = len(tones) > 3 and chord.bass == root
    if is_rich and fifth in others and random.random() < (0.15, 0.55, 0.8)[min(len(tones) - 4, 2)]:
        others.remove(fifth)
    if voicing == "stacked":
        pitches = [above(floor - 7 - 5 * (chord.bass not in tones), chord.bass)]
        turn = tones.index(chord.bass) + 1 if chord.bass in tones else 0
        is_close = random.random() < 0.5
        for tone in tones[turn:] + tones[: max(turn - 1, 0)]:
            pitches.append(above(pitches[0 if is_close and len(tones) < 5 else -1] + 1, tone))
        return sorted(pitches + [pitches[0] + 12] * (len(tones) == 3 and floor % 3 == 0))
    keeps_root = not is_rich or voicing == "close" or (voicing != "rootless" and floor % 2 == 0)
    upper = sorted(above(floor, tone) for tone in [root] * keeps_root + others)
    if voicing == "open" and len(upper) > 2:
        upper[1] += 12
    elif is_rich and floor % 4 < 2:
        # The extensions go on top of the third and the seventh.
        upper = [pitch if pitch % 12 in chord.pitch_classes else above(floor + 7, pitch % 12) for pitch in upper]
    return sorted([above(floor - 19, chord.bass)] * (voicing == "spread") + upper)


def _voiced(chart: Chart, voicing: Voicing, floor: int, random: Random) -> list[list[int]]:
    known: dict[Chord, list[int]] = {}
    for slot in chart.slots:
        if slot.chord not in known:
            known[slot.chord] = voice(slot.chord, voicing, floor, random)
    return [known[slot.chord] for slot in chart.slots]


def held(chart: Chart, voicing: Voicing, floor: int, random: Random) -> list[Note]:
    voiced, legato = _voiced(chart, voicing, floor, random), random.choice([1, 1, 1, 0.95, 0.9, 0.5])
    return [
        (start, start + (end - start) * legato, pitch)
        for start, end, row, _ in strokes(chart, random.choice([[], [0.0]]))
        for pitch in voiced[row]
    ]


def struck(chart: Chart, voicing: Voicing, floor: int, random: Random) -> list[Note]:
    """In a steady or a syncopated rhythm, on the afterbeats, or strummed."""
    bar, has_bass = chart.bar, voicing in ("stacked", "spread")
    patterns = [pulse(bar, 1), pulse(bar, 0.5), rhythm(bar, 0.5, 0.5, random), rhythm(bar, 0.25, 0.4, random), [0, 1.5]]
    afterbeats = [[beat + 0.5 for beat in range(bar)], [1.0, 3.0] if bar == 4 else [1.0, 2.0]]
    pattern = random.choice(patterns + afterbeats * (not has_bass))
    voiced, legato, strum = (
        _voiced(chart, voicing, floor, random),
        random.uniform(0.35, 1),
        random.choice([0, 0, 0, 0.02]),
    )
    return [
        (start + strum * string, start + max(min(end - start, 2) * legato, 0.2), pitch)
        for start, end, row, _ in strokes(chart, pattern, on_change=pattern not in afterbeats)
        for string, pitch in enumerate(voiced[row])
    ]


def syncopated(chart: Chart, voicing: Voicing, floor: int, random: Random) -> list[Note]:
    """A jazz pianist's stabs, which may come an eighth before their chord."""
    voiced, early, notes = _voiced(chart, voicing, floor, random), random.uniform(0, 0.6), []
    pattern = sorted(
        {
            4 * cell + at
            for cell in range(4)
            for at in random.choice(([0, 1.5], [0.5, 2.5], [1, 2.5], [0, 2.5], [1.5], [0, 2]))
        }
    )
    for start, end, row, count in strokes(chart, pattern, bars=4, on_change=False):
        length = min(end - start, random.choice([0.4, 0.5, 1, 1.5]))
        if not count and row and random.random() < early:
            start, length = chart.slots[row].start - 0.5, random.choice([1, 1.5])
        notes += [(start, start + length, pitch) for pitch in voiced[row]]
    return notes


def broken(chart: Chart, voicing: Voicing, floor: int, random: Random) -> list[Note]:
    """An arpeggio, whose notes may ring on to the end of the chord."""
    shortest = min(slot.end - slot.start for slot in chart.slots)
    step = random.choice([0.25, 0.5, 0.5, 1 / 3, 1 if shortest >= 4 else 0.5])
    voiced, shape, rings = _voiced(chart, voicing, floor, random), random.choice(_ARPEGGIOS), random.random() < 0.25
    legato, returns, octave = random.choice([0.7, 0.9, 1, 1, 1]), random.random() < 0.35, random.random() < 0.6
    figures = []
    for pitches in voiced:
        pitches = pitches + [pitches[0] + 12] * (octave and len(pitches) == 3)
        figure = [pitches[place] for place in shape if place < len(pitches)] + pitches[6:]
        figures.append(figure + figure[-2:0:-1] * returns)
    return [
        (
            start,
            min(chart.slots[row].end, start + 2) if rings else start + (end - start) * legato,
            figures[row][count % len(figures[row])],
        )
        for start, end, row, count in strokes(chart, pulse(chart.bar, step))
    ]


def power(chart: Chart, floor: int, random: Random, boogie: bool = False) -> list[Note]:
    """Roots and fifths; in a boogie the fifth rocks to the sixth and the seventh."""
    pattern = random.choice([[0.0], pulse(chart.bar, 0.5), pulse(chart.bar, 1), rhythm(chart.bar, 0.25, 0.5, random)])
    shape, legato = random.choice([(0, 7), (0, 7, 12), (0, 7, 12)]), random.uniform(0.5, 1)
    rocking, notes = random.choice([(7, 9, 7, 9), (7, 9, 10, 9)]), []
    for start, end, row, _ in strokes(chart, pulse(chart.bar, 0.5) if boogie else pattern):
        root = above(floor, chart.slots[row].chord.root)
        steps = (0, rocking[int(start % chart.bar) % 4]) if boogie else shape
        notes += [(start, start + (end - start) * legato, root + step) for step in steps]
    return notes
