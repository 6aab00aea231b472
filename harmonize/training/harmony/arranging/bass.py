"""Bass lines. `floor` is the lowest pitch that a chord's bass takes."""

from random import Random

from harmonize.theory.kinds import KINDS
from harmonize.training.harmony.arranging.chart import Chart, Note, above, nearest, pulse, rhythm, scale_step, strokes


def held(chart: Chart, floor: int, random: Random) -> list[Note]:
    return [(start, end, above(floor, chart.slots[row].chord.bass)) for start, end, row, _ in strokes(chart, [0.0])]


def driving(chart: Chart, floor: int, random: Random) -> list[Note]:
    """The bass note in a steady or a syncopated rhythm, with octaves, fifths and a lead into the next chord."""
    step, legato, freedom = (
        random.choice([0.25, 0.5, 0.5, 0.5, 1, 1]),
        random.uniform(0.6, 1),
        random.choice([0, 0, 0.2, 0.5]),
    )
    pattern = rhythm(chart.bar, step, random.choice([0.3, 0.6, 2, 2]), random)
    notes = []
    for start, end, row, count in strokes(chart, pattern):
        slot = chart.slots[row]
        pitch = above(floor, slot.chord.bass)
        if count and random.random() < freedom:
            if end == slot.end and end - start <= 1 and row + 1 < len(chart.slots):
                pitch = scale_step(above(floor, chart.slots[row + 1].chord.bass), slot.scale, random.choice([-1, 1]))
            else:
                pitch = above(
                    pitch + random.choice([-6, 1, 1]),
                    random.choice([slot.chord.bass, *slot.chord.all_pitch_classes[:3]]),
                )
        notes.append((start, start + (end - start) * legato, pitch))
    return notes


def alternating(chart: Chart, floor: int, random: Random) -> list[Note]:
    """Root and fifth, as in a two-beat, a bossa or a march."""
    pattern = random.choice([[0.0, 2], [0.0, 2], [0, 1.5, 2, 3.5], [0.0, 1, 2, 3]]) if chart.bar == 4 else [0.0]
    legato, drop, notes = random.uniform(0.4, 1), random.choice([-11, -11, 1]), []
    for start, end, row, count in strokes(chart, pattern):
        slot = chart.slots[row]
        pitch, tones = above(floor + 4, slot.chord.bass), slot.chord.all_pitch_classes
        if (count + (1.5 in pattern)) // (1 + (1.5 in pattern)) % 2 and slot.chord.bass == slot.chord.root:
            pitch = above(pitch + drop, tones[min(2, len(tones) - 1)])
        notes.append((start, start + (end - start) * legato, pitch))
    return notes


def walking(chart: Chart, floor: int, random: Random) -> list[Note]:
    """A note to a beat: the bass on each change, then chord and scale tones, then an approach to the next."""
    legato, chromatic, skips = random.uniform(0.8, 1), random.uniform(0.2, 1), random.choice([0, 0, 0.1])
    notes, pitch, direction = [], floor + 7, 1
    for start, end, row, count in strokes(chart, pulse(chart.bar, 1)):
        slot, following = chart.slots[row], chart.slots[min(row + 1, len(chart.slots) - 1)]
        direction = 1 if pitch < floor + 3 else -1 if pitch > floor + 17 else direction * random.choice([1, 1, -1])
        if not count or (start % chart.bar == 0 and random.random() < 0.6):
            pitch = nearest(min(max(pitch, floor + 5), floor + 15), slot.chord.bass)
        elif end == slot.end and random.random() < 0.85:
            goal, side = nearest(pitch, following.chord.bass), random.choice([-1, 1])
            pitch = goal + side if random.random() < chromatic else scale_step(goal, slot.scale, side)
        else:
            tones = slot.chord.all_pitch_classes[:4] if random.random() < 0.65 else slot.scale
            pitch = min(
                (nearest(pitch + 6 * direction + (direction > 0), tone) for tone in tones),
                key=lambda near: abs(near - pitch),
            )
        notes.append((start, start + (end - start) * legato, pitch))
        if random.random() < skips and end - start == 1:
            notes[-1:] = [(start, start + 0.5, pitch), (start + 0.5, end, pitch + random.choice([-2, -1, 0, 5]))]
    return notes


def riff(chart: Chart, floor: int, random: Random) -> list[Note]:
    """One figure, moved to each root: a boogie, or a pentatonic line."""
    boogies = (
        [0, 4, 7, 9, 10, 9, 7, 4],
        [0, 4, 7, 9, 12, 9, 7, 4],
        [0, 4, 7, 9],
        [0, 0, 4, 4, 7, 7, 9, 7],
        [0, 0, 3, 4, 7, 7, 9, 7],
    )
    if random.random() < 0.55:
        figure, pattern = random.choice(boogies), pulse(chart.bar, random.choice([0.5, 1]))
    else:
        pattern = rhythm(chart.bar, random.choice([0.25, 0.5, 0.5]), 0.7, random)
        figure = [0, *random.choices([0, 0, 0, 0, 12, 7, 7, -5, -2, 10, 4, 5], k=len(pattern) - 1)]
    legato, notes = random.uniform(0.6, 1), []
    for start, end, row, count in strokes(chart, pattern):
        slot = chart.slots[row]
        chord, step = slot.chord, figure[count % len(figure)]
        # The figure takes the chord's own third, fifth and seventh.
        if chord.bass != chord.root:
            step = 0
        elif (chord.root + step) % 12 not in slot.scale and (step != 3 or KINDS[chord.kind].has_minor_third):
            step += -1 if step % 12 != 10 else 0 if chord.kind != "maj7" else 1
        notes.append((start, start + (end - start) * legato, above(floor, chord.bass) + step))
    return notes
