"""Drones, tritones and sudden clusters. Model-composed."""

STYLE = "band"


def compose(s, rng):
    t = 0
    for _ in range(rng.choice([12, 20, 32])):
        root = rng.choice([36, 37, 36, 42])
        s.add([root, root + 6], t, 8, 1)
        for n in range(rng.randint(2, 6)):
            s.add(72 + rng.choice([0, 1, 3, 6, 7, 11]), t + n + rng.choice([0, 0.5]), 1)
        if rng.random() < 0.3:
            low = rng.randint(58, 80)
            s.add([low, low + 1, low + 2], t + 7, 0.5, 2)
        t += 8
