"""An emotional piano piece with broken chords. Model-composed."""

STYLE = "pop piano"


def compose(s, rng):
    a = """r:1 E5:.5 D5 C5:1 B4 | A4:1.5 C5:.5 F5:2 | E5:1 G5 E5 D5:.5 C5 | D5:3 r:1 |
    r:1 E5:.5 G5 A5:1 G5 | F5:1.5 E5:.5 C5:2 | E5:1 D5:.5 C5 G4:1 C5 | B4:4"""
    b = """A5:1.5 G5:.5 F5:1 A5 | B5:1.5 A5:.5 G5:1 B5 | C6:2 B5:1 A5 | G5:2 E5 |
    F5:1 A5 D6 C6 | C6:1.5 B5:.5 A5:2 | G#5:1 A5 B5:2 | E5:4"""
    shape, loose, t = (
        rng.choice([[0, 2, 3, 4, 5, 4, 3, 2], [0, 2, 3, 2, 4, 2, 3, 2], [0, 2, 3, 4]]),
        rng.choice([0, 0.02]),
        0,
    )
    for part in rng.choice(["iABA", "AABA", "iAABBA", "AB"]):
        s.write({"A": a, "B": b, "i": ""}[part], t)
        for name in {"A": "Am F C G " * 2, "B": "F G Am Em Dm Am E E", "i": "Am F C G"}[part].split():
            tones = s.chord(name, 2) + s.chord(name, 3)
            for n, tone in enumerate(shape):
                s.add(tones[tone], t + 4 * n / len(shape) + rng.uniform(0, loose), 1, 1)
            t += 4
    s.add("A2,E3,A3,C4,A4", t, 4)
