"""A slow folk air in three-four. Model-composed."""

STYLE = "folk melody"


def compose(s, rng):
    lines = [
        "E4:1 | A4:1.5 B4:.5 C5:1 | B4:1 A4 G4 | E4:2 G4:1 | A4:2",
        "B4:1 | C5:1.5 D5:.5 E5:1 | D5:1 B4 G4 | A4:1.5 G4:.5 E4:1 | E4:2",
        "E5:1 | G5:1.5 E5:.5 D5:1 | E5:1 D5 C5 | D5:1.5 C5:.5 A4:1 | G4:2",
        "E4:1 | A4:1.5 B4:.5 C5:1 | D5:1 C5 B4 | A4:1.5 G4:.5 B4:1 | A4:2",
    ]
    t = 0
    for line in rng.choice([[0, 1, 2, 3], [0, 1, 0, 3, 2, 1, 2, 3], [0, 1, 2, 3] * 3]):
        t = s.write(lines[line], t)
