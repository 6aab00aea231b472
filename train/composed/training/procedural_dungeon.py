"""Level music from a seed: a bass ostinato and mutated bars. Model-composed."""

STYLE = "game piano"


def compose(s, rng):
    notes = s.scale(rng.choice(["A minor", "E phrygian", "D harmonic-minor"]), 2, 28)
    roots = [0, *rng.choices([0, 2, 3, 5, 6], k=2), 4]
    cell = [rng.choice([None, 0, 2, 4, 1, 3, 7]) for _ in range(8)]
    for bar in range(rng.choice([16, 32, 48])):
        root = roots[bar % 4]
        varied = [rng.randrange(6) if rng.random() < 0.2 else step for step in cell]
        for n, step in enumerate(varied):
            s.add(notes[root + [0, 4, 7, 4][n % 4]], 4 * bar + n / 2, 0.5, 1)
            if step is not None and bar >= 2:
                s.add(notes[14 + root + step], 4 * bar + n / 2, 0.5)
