"""A random tune over I-V-vi-IV. Model-composed."""

STYLE = "pop piano"


def compose(s, rng):
    chords = rng.choice(["C G Am F", "Am F C G", "C Am F G", "C F G C"]).split()
    notes, step = s.scale("C major", 5, 8), rng.choice([1, 0.5])
    for bar in range(rng.choice([8, 16, 24, 32])):
        s.add(s.chord(chords[bar % 4], 3), 4 * bar, 4, 1)
        for n in range(int(4 / step)):
            s.add(rng.choice(notes), 4 * bar + n * step, step)
