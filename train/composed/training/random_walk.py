"""A melody that walks up and down the scale. Model-composed."""

STYLE = "song melody"


def compose(s, rng):
    notes, at, t = s.scale(rng.choice(["D dorian", "C major", "E minor"]), 4, 12), 4, 0
    for _ in range(rng.choice([8, 16, 32])):
        end = t + 4
        while t < end:
            length = min(rng.choices([0.5, 1, 1.5, 2], [5, 4, 1, 1])[0], end - t)
            at = max(0, min(11, at + rng.choices([-2, -1, 0, 1, 2, 4], [2, 5, 1, 5, 2, 0.5])[0]))
            if rng.random() > 0.1:
                s.add(notes[at], t, length)
            t += length
    s.add(notes[0], t, 4)
