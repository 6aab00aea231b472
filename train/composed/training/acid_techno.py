"""A sixteen-step acid line with stabs. Model-composed."""

STYLE = "loops"


def compose(s, rng):
    pattern = [rng.choice([0, 0, 0, 12, 3, 7, 10, None]) for _ in range(16)]
    for bar in range(rng.choice([4, 8, 16, 32])):
        if bar % 4 == 3:
            pattern[rng.randrange(16)] = rng.choice([0, 3, 5, 12, 15])
        for n, gap in enumerate(pattern):
            if gap is not None:
                s.add(33 + gap, 4 * bar + n / 4, 0.2, 1)
        if bar % 8 >= 2:
            for beat in (0.5, 2.75):
                s.add(s.chord("Am7", 4), 4 * bar + beat, 0.25)
