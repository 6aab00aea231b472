"""Galloping power chords and a shredding solo. Model-composed."""

STYLE = "band"


def compose(s, rng):
    riffs = [[0, 0, 3, 0, 0, 5, 0, 6], [0, 0, 1, 0, 0, 3, 1, 0], [8, 8, 8, 8, 10, 10, 7, 7]]
    notes, t = s.scale("E harmonic-minor", 4, 15), 0
    for part in rng.choice([[0, 0, 1, 2, 0, 3, 2], [0, 1, 0, 2, 3, 3, 0]]):
        for _ in range(4):
            for n, gap in enumerate(riffs[part % 3]):
                for offset in (0,) if gap else (0, 0.25):
                    s.add([40 + gap, 47 + gap] if gap else 40, t + n / 2 + offset, 0.22, 1)
                s.add(28 + gap, t + n / 2, 0.45, 2)
            at, way = rng.randrange(4, 11), rng.choice([-1, 1])
            for n in range(16 * (part == 3)):
                s.add(notes[(at + way * (n // 4 + n % 4)) % 15], t + n / 4, 0.25)
            t += 4
