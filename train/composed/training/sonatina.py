"""A sonatina movement with an Alberti bass, after Mozart. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    first = """C5:1 E5:.5 G5 C6:1 G5 | F5:.5 E5 D5 C5 B4:1 G4 | D5:1 F5:.5 A5 G5:1 F5 | E5:.5 F5 D5 E5 C5:1 r |
    A5:.25 G5 F5 E5 F5 G5 A5 B5 C6:1 A5 | G5:.25 F5 E5 D5 E5 F5 G5 A5 G5:1 E5 | F5:.5 D5 B4 D5 G5 F5 E5 D5 | C5:2 r"""
    middle = (
        "A4:1 C5:.5 E5 A5:1 E5 | G#5:.5 A5 B5 G#5 E5:2 | F5:.5 E5 D5 F5 A5:1 F5 | D5:.25 E5 F5 G5 A5 G5 F5 E5 D5:1 B4"
    )
    step, t = rng.choice([0.5, 0.25]), 0
    for part, shift in rng.choice([[("A", 0), ("A", 7), ("B", 0), ("A", 0)], [("A", 0), ("B", 0), ("B", 0), ("A", 0)]]):
        s.write(first if part == "A" else middle, t, 0, shift)
        for name in ("C G G7 C F C G7 C" if part == "A" else "Am E Dm G7").split():
            for n in range(int(4 / step)):
                s.add(s.chord(name, 3)[[0, 2, 1, 2][n % 4]] + shift, t + n * step, step, 1)
            t += 4
    s.add("C3,G3,E4,C5", t, 2)
