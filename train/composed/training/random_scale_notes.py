"""A random melody in one scale. Model-composed."""

STYLE = "song melody"


def compose(s, rng):
    notes = s.scale(rng.choice(["C major", "A minor", "G major", "C pentatonic"]), 4, 8)
    lengths = rng.choice([[1], [0.5], [0.5, 1], [0.25, 0.5, 1], [0.5, 1, 2], [0.5, 1, 1.5, 2]])
    t = 0
    for _ in range(rng.choice([32, 48, 64, 100, 200])):
        length = rng.choice(lengths)
        s.add(rng.choice(notes), t, length)
        t += length
