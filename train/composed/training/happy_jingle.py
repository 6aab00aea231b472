"""A cheerful tune, note by note. Model-composed."""

STYLE = "song melody"


def compose(s, rng):
    lines = [
        "C5:.5 E5 G5:1 G5 E5 | F5:.5 A5 G5:1 E5:2 | D5:.5 E5 F5:1 E5 C5 | D5:1 G4 G5:2",
        "C5:.5 E5 G5:1 C6 G5 | A5:.5 G5 F5:1 A5:2 | G5:.5 F5 E5:1 D5 B4 | C5:4",
        "A5:1 A5 G5:.5 F5 E5:1 | F5:1 F5 E5:.5 D5 C5:1 | D5:.5 E5 F5 G5 A5:1 B5 | C6:2 G5",
    ]
    t = 0
    for line in rng.choice([[0, 1], [0, 1, 2, 1], [0, 1, 0, 1, 2, 1], [0, 0, 2, 1] * 2]):
        t = s.write(lines[line], t)
