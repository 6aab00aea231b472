"""A motif that is transposed, inverted and reversed over chords. Model-composed."""

STYLE = "pop piano"


def compose(s, rng):
    notes = s.scale(rng.choice(["C major", "A minor", "D dorian"]), 3, 28)
    rhythm = rng.choice([[1, 0.5, 0.5, 1, 1], [0.5, 0.5, 1, 0.5, 0.5, 1], [1.5, 0.5, 1, 1]])
    motif = [0] + [rng.randint(-2, 4) for _ in rhythm[1:]]
    forms = [motif, motif, [-step for step in motif], motif[::-1]]
    degrees = rng.choice([[0, 5, 3, 4], [0, 3, 4, 0], [0, 4, 5, 3], [0, 2, 3, 4, 5, 3, 1, 4]])
    for bar in range(rng.choice([16, 24, 32])):
        root, t = degrees[bar % len(degrees)], 4 * bar
        for n in range(8):
            s.add(notes[root + [0, 4, 2, 4][n % 4]], t + n / 2, 0.5, 1)
        for step, length in [(0, 4)] if bar % 8 == 7 else zip(rng.choice(forms), rhythm, strict=True):
            s.add(notes[12 + root + step + 2], t, length)
            t += length
