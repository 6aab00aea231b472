"""An 8-bit overworld theme. Model-composed."""

STYLE = "game piano"


def compose(s, rng):
    a = "E5:.5 G5 C6:1 B5:.5 G5 E5:1 | D5:.5 G5 B5:1 A5:.5 G5 D5:1 | C5:.5 E5 A5:1 G5:.5 E5 C5:1 | F5:.5 A5 C6 A5 G5:2"
    b = "A5:1 A5:.5 G5 F5:1 A5 | B5:1 B5:.5 A5 G5:1 B5 | C6:.5 B5 A5 G5 E5:1 G5 | D5:.5 E5 F5 G5 B5:1 D6"
    speed, t = rng.choice([0.25, 0.5]), 0
    for part in rng.choice(["AABA", "AABBAABB", "ABAB", "iAABAAB"]):
        if part != "i":
            s.write(a if part == "A" else b, t)
        for name in ("F G C G" if part == "B" else "C G Am F").split():
            chord = s.chord(name, 4)
            for n in range(int(4 / speed)):
                s.add(chord[[0, 1, 2, 1][n % 4]], t + n * speed, speed, 1)
            for n in range(8):
                s.add(chord[0] - 24 + 12 * (n % 2), t + n / 2, 0.4, 2)
            t += 4
