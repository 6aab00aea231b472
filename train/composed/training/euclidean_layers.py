"""Euclidean rhythms on several marimbas. Model-composed."""

STYLE = "loops"


def compose(s, rng):
    notes = s.scale(rng.choice(["A minor-pentatonic", "D dorian"]), 2, 20)
    bars = rng.choice([4, 8, 16])
    for part in range(rng.choice([3, 4])):
        steps, hits = rng.choice([(16, 5), (16, 7), (8, 3), (12, 5), (16, 9)])
        cell, count = rng.sample(notes[4 * part : 4 * part + 6], rng.choice([2, 3, 4])), 0
        for n in range(16 * bars):
            if n * hits % steps < hits:
                s.add(cell[count % len(cell)], n / 4, 0.25, part)
                count += 1
