"""A fast boss theme in C minor. Model-composed."""

STYLE = "band"


def compose(s, rng):
    a = """C5:.5 C5:.25 C5 Eb5:.5 G5 C6:1 Bb5:.5 G5 | Ab5:.75 G5 F5:.5 Eb5:1 C5 | Bb4:.5 D5 F5 Bb5 Ab5 G5 F5 D5 |
    G5:1 B4:.5 D5 G5:.25 F5 Eb5 D5 B4:1"""
    b = "F5:1.5 Ab5:.5 C6:2 | Eb6:1.5 D6:.5 C6:1 G5 | Db6:1.5 C6:.5 Ab5:1 F5 | G5:.5 Ab5 B5 C6 D6:2"
    riff = rng.choice([[0, 0, 12, 0, 0, 10, 0, 7], [0, 12] * 4, [0, 0, 7, 0, 12, 0, 7, 0]])
    for number, part in enumerate(rng.choice(["iAABBAA", "iAABAABB", "AABB"])):
        s.write({"A": a, "B": b, "i": ""}[part], 16 * number)
        for bar, name in enumerate(("Fm Cm Db G" if part == "B" else "Cm Ab Bb G").split()):
            chord, t = s.chord(name, 3), 16 * number + 4 * bar
            for n, gap in enumerate(riff):
                s.add(chord[0] - 12 + gap, t + n / 2, 0.4, 2)
            for beat in (0, 1.5, 3):
                s.add([pitch + 12 for pitch in chord], t + beat, 0.5, 1)
