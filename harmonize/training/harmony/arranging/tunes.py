"""A melody over the chords, whose passing notes are none of their tones."""

from random import Random

from harmonize.training.harmony.arranging.chart import Chart, Note, nearest, rhythm, scale_step, strokes


def tune(chart: Chart, centre: int, is_jazz: bool, random: Random) -> list[Note]:
    step = random.choice([0.5, 0.5, 0.5, 1, 1, 0.25])
    pattern = rhythm(2 * chart.bar, step, random.uniform(0.35, 1.1) * (0.6 if step < 0.5 else 1), random)
    legato, freedom, chromatic = random.uniform(0.8, 1), random.uniform(0.05, 0.35), random.uniform(0, 0.25) * is_jazz
    in_thirds, phrase, rests = random.random() < 0.08, 4 * chart.bar, random.choice([0, 0, 1, 3])
    notes: list[Note] = []
    pitch, was_passing = centre, False
    for start, end, row, _ in strokes(chart, pattern, bars=2, on_change=random.random() < 0.6):
        slot = chart.slots[row]
        tones = slot.chord.all_pitch_classes
        tonic = slot.key.pitch_class if slot.key else tones[0]
        direction = 1 if random.random() < 0.5 + (centre - pitch) / 16 else -1
        is_strong = start % 2 == 0 or end - start > 1
        closes = end % phrase == 0 or end - start >= 2 or end == chart.slots[-1].end or not notes
        if closes and tonic in tones and random.random() < 0.7:
            pitch = nearest(pitch, tonic)
        elif random.random() < (freedom if is_strong else 0.55):
            pitch = (
                pitch + direction
                if random.random() < chromatic and not is_strong
                else scale_step(pitch, slot.scale, direction)
            )
        else:
            aim = pitch + (0 if was_passing else direction * random.randrange(5))
            pitch = min((nearest(aim, tone) for tone in tones), key=lambda near: abs(near - aim))
        was_passing = pitch % 12 not in tones
        if start % phrase < phrase - rests:
            notes.append((start, start + (end - start) * legato, pitch))
            if in_thirds:
                notes.append((*notes[-1][:2], scale_step(scale_step(pitch, slot.scale, -1), slot.scale, -1)))
    return notes


def noise(chart: Chart, random: Random) -> list[Note]:
    """Notes that have nothing to do with the harmony: glissandi, percussion on a melodic channel."""
    gap, start = 1 / random.choice([1, 2, 8, 12]), random.uniform(0, chart.slots[-1].end)
    pitch, slope = random.randrange(36, 90), random.choice([0, 0, 1, -1, 2])
    times = [time for count in range(random.randrange(4, 40)) if (time := start + gap * count) < chart.slots[-1].end]
    return [(time, time + gap, min(max(pitch + slope * count, 24), 108)) for count, time in enumerate(times)]
