"""A nocturne in E flat, after Chopin. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    a = """Bb4:1 G5:2 F5:.5 Eb5 | F5:1.5 G5:.5 Eb5:2 | C5:1 Ab5:2 G5:.5 F5 | F5:1 Eb5:.5 D5 Bb4:2 |
    Bb4:1 G5:1.5 Ab5:.25 G5 F5:.5 G5 | C6:2 Bb5:1 G5 | Ab5:1 F5 D5:1.5 F5:.5 | Eb5:4"""
    b = """G5:1.5 Ab5:.5 G5:1 Eb5 | D5:1 F5 B5:2 | C6:1.5 Bb5:.5 Ab5:1 G5 | F5:3 r:1 |
    Ab5:1 C6 Eb6:2 | D6:.5 C6 Bb5 Ab5 G5:2 | F5:.5 G5 Ab5 A5 C6:1 Bb5:.5 Ab5 | F5:2 D5"""
    harmony = {"A": "Eb Cm Fm Bb7 Eb Ab Bb7 Eb", "B": "Cm G7 Ab Fm Ab Eb F7 Bb7"}
    shape, t = rng.choice([[0, 7, 12, 3, 19, 3, 12, 7], [0, 7, 3, 7] * 2, [0, 7, 12, 3, 12, 7] * 2]), 0
    for number, part in enumerate(rng.choice(["ABA", "AABA"])):
        s.write(a if part == "A" else b, t)
        if number > 1 and rng.random() < 0.5:
            s.write(a if part == "A" else b, t, 0, 12)
        for name in harmony[part].split():
            chord = s.chord(name, 2)
            for n, gap in enumerate(shape):
                s.add(chord[1] + 12 if gap == 3 else chord[0] + gap, t + 4 * n / len(shape), 1, 1)
            t += 4
    s.add("Eb2,Bb2,G3,Eb4,Eb5", t, 4)
