"""A peaceful town in a role-playing game. Model-composed."""

STYLE = "game piano"


def compose(s, rng):
    a = """A4:1 C5 F5:1.5 E5:.5 | E5:1 D5:.5 C5 G4:2 | F4:1 A4 D5:1.5 C5:.5 | C5:1 A4 E4:2 |
    D4:.5 F4 Bb4:1 D5 C5:.5 Bb4 | A4:1 C5 F5:2 | G5:1 F5:.5 E5 D5:1 E5 | F5:4"""
    b = "D5:1.5 E5:.5 F5:1 D5 | E5:1.5 F5:.5 G5:2 | A5:1 G5:.5 F5 E5:1 C5 | D5:4 | Bb4:1 D5 G5 F5 | E5:2 G5"
    shape, t = rng.choice([[0, 2, 1, 2], [0, 1, 2, 1] * 2]), 0
    for part in rng.choice(["AB", "ABA", "AABA", "ABAB"]):
        s.write(a if part == "A" else b, t, 0, 12)
        for name in ("F C Dm Am Bb F C7 F" if part == "A" else "Bb C Am Dm Gm C7").split():
            chord = s.chord(name, 3)
            s.add(chord[0] - 12, t, 4, 2)
            for n, tone in enumerate(shape):
                s.add(chord[tone], t + 4 * n / len(shape), 0.5, 1)
            t += 4
