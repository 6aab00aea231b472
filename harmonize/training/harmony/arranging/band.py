"""A chart as a song with exact labels: who plays, and with what feel."""

from random import Random

import numpy as np

from harmonize.music.song import Song, make_notes
from harmonize.music.timeline import Timeline
from harmonize.training.harmony.arranging import bass, colouring, comping
from harmonize.training.harmony.arranging.chart import Chart, Note
from harmonize.training.harmony.arranging.tunes import noise, tune
from harmonize.training.harmony.corpora.labelled import Label
from harmonize.training.harmony.pieces import RESOLUTION, labels_of


def play(chart: Chart, is_jazz: bool, is_sketch: bool, random: Random) -> tuple[Song, np.ndarray]:
    """A sketch has few parts, and its chords are as yet plain."""
    chart = _vary(chart, is_jazz, is_sketch, random)
    if not is_jazz and random.random() < 0.12:
        chart = _pushed(chart, random)
    draw = 1.0 if is_jazz else random.random()
    if draw < 0.12:
        chart, parts = _guitar_band(chart, random)
    elif draw < 0.15:
        chart = colouring.bare(chart, as_power_chords=False)
        parts = [
            random.choice([bass.held, bass.driving, bass.driving, bass.riff])(chart, random.randint(28, 40), random)
        ]
    else:
        parts = _rhythm_section(chart, is_jazz, is_sketch, random)
    if random.random() < (0.3 if is_sketch else 0.65):
        parts.append(tune(chart, random.randint(66, 78), is_jazz, random))
    if not is_sketch and random.random() < 0.1:
        parts.append(noise(chart, random))
    return _record(chart, parts, random.random() < (0.65 if is_jazz else 0.15), random)


def play_riff(chart: Chart, random: Random) -> tuple[Song, np.ndarray]:
    chart, parts = _guitar_band(chart, random)
    if random.random() < 0.3:
        parts.append(tune(chart, random.randint(66, 78), False, random))
    return _record(chart, parts, False, random)


def _vary(chart: Chart, is_jazz: bool, is_sketch: bool, random: Random) -> Chart:
    if is_sketch:
        chart = colouring.recolour(chart, 1 if is_jazz else random.choice([0, 0, 0, 0.3, 1]), 0, is_jazz, random)
    chart = colouring.substitute(chart, random.choice([0, 0, 0, 0.15, 0.5 * is_sketch]), random)
    if not is_jazz:
        chart = colouring.invert(chart, random.choice([0, 0, 0, 0.35 * is_sketch]), random)
        if random.random() < 0.15:
            chart = colouring.over_other_basses(chart, random)
    extended = random.choice([0, 0.25, 0.6, 1] if is_jazz else [0, 0, 0, 0.25, 0.6])
    return colouring.as_heard(colouring.recolour(chart, 0, extended, is_jazz, random))


def _pushed(chart: Chart, random: Random) -> Chart:
    """Some chords come an eighth early."""
    slots, every = list(chart.slots), random.choice([1, 2, 2])
    for row in range(1, len(slots), every):
        early = slots[row].start - 0.5
        if slots[row - 1].start + 1 <= early < slots[row - 1].end:
            slots[row - 1 : row + 1] = slots[row - 1]._replace(end=early), slots[row]._replace(start=early)
    return chart._replace(slots=slots)


def _guitar_band(chart: Chart, random: Random) -> tuple[Chart, list[list[Note]]]:
    """Power chords, unless a keyboard gives them their thirds."""
    has_keyboard = random.random() < 0.2
    chart = colouring.bare(chart, as_power_chords=not has_keyboard)
    is_boogie = not any(slot.key is None or slot.key.minor for slot in chart.slots) and random.random() < 0.3
    parts = [comping.power(chart, random.randint(38, 45), random, is_boogie)]
    if random.random() < 0.6:
        parts.insert(0, random.choice([bass.held, bass.driving, bass.driving])(chart, random.randint(28, 40), random))
    return chart, parts + [comping.held(chart, "close", random.randint(55, 66), random)] * has_keyboard


def _rhythm_section(chart: Chart, is_jazz: bool, is_sketch: bool, random: Random) -> list[list[Note]]:
    floor = random.randint(50, 62)
    if random.random() < (0.45 if is_sketch else 0.12):
        [alone] = random.choices([comping.held, comping.struck, comping.broken], [5, 1.5, 1.5 if is_jazz else 4])
        return [alone(chart, random.choice(["stacked", "spread"]), floor, random)]
    lines = [bass.held, bass.driving, bass.alternating, bass.walking, bass.riff]
    [line] = random.choices(
        lines, [1.5 + 2 * is_sketch, 1, 2, 6, 0.4] if is_jazz else [2 + 3 * is_sketch, 5, 1.3, 0.7, 1.5]
    )
    parts = [line(chart, min(random.randint(28, 40), floor - 16), random)]
    for _ in range(1 if is_sketch and random.random() < 0.8 else random.choice([1, 1, 2, 2, 3])):
        styles = [comping.held, comping.struck, comping.broken, comping.syncopated]
        [style] = random.choices(styles, [3, 3, 0.6, 5] if is_jazz else [5, 4, 3, 0.2])
        voicings: list[comping.Voicing] = [
            "close",
            "close",
            "open",
            "stacked",
            "rootless",
            "rootless" if is_jazz else "close",
        ]
        voicing = random.choice(voicings)
        parts.append(style(chart, voicing, floor + 5 * (voicing == "stacked"), random))
        floor = random.randint(52, 68)
    return parts


def _record(chart: Chart, parts: list[list[Note]], swings: bool, random: Random) -> tuple[Song, np.ndarray]:
    offbeat = random.choice([2 / 3, 2 / 3, 0.62]) if swings else 0.5

    def ticks(beats: np.ndarray) -> np.ndarray:
        return np.rint(RESOLUTION * (beats // 1 + np.interp(beats % 1, [0, 0.5, 1], [0, offbeat, 1]))).astype(np.int64)

    start, end, pitch = np.array([note for part in parts for note in part]).T
    part = np.repeat(np.arange(len(parts)), [len(notes) for notes in parts])
    velocity = np.array([random.randint(65, 100) for _ in parts])[part] if random.random() < 0.7 else 80
    notes = make_notes(
        ticks(start), ticks(end), pitch.clip(21, 108), part * (random.random() < 0.65), velocity=velocity
    )
    spans = ticks(np.array([slot[:2] for slot in chart.slots])).tolist()
    labels = labels_of(
        [Label(start, end, slot.key, slot.chord) for (start, end), slot in zip(spans, chart.slots, strict=True)]
    )
    tempo = round(6e7 / random.uniform(70, 170))
    return Song(notes, Timeline(RESOLUTION, [(0, tempo)], [(0, chart.bar, 4)])), labels
