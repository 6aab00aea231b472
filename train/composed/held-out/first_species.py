"""Note-against-note counterpoint on a random cantus. Model-composed."""

STYLE = "chorale"


def compose(s, rng):
    notes, cantus = s.scale(rng.choice(["D dorian", "C major"]), 3, 22), [0]
    for _ in range(rng.choice([18, 30, 46])):
        cantus.append(max(0, min(7, cantus[-1] + rng.choice([-2, -1, -1, 1, 1, 2, 3]))))
    length, above = rng.choice([1, 2]), [7, 11]
    for n, degree in enumerate([*cantus, 1, 0]):
        above = [
            min((degree + gap for gap in gaps), key=lambda tone: abs(abs(tone - last) - 1) + rng.random())
            for last, gaps in zip(above, ((2, 4, 5, 7), (7, 9, 11, 12)), strict=True)
        ]
        s.add([notes[tone] for tone in (degree, *above)], n * length, length)
