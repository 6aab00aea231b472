"""A jazz ballad with rootless voicings. Model-composed."""

STYLE = "pop piano"


def compose(s, rng):
    a = """r:.5 C5 E5 G5 A5:2 | G5:1 F#5:.5 Eb5 C5:2 | r:.5 Bb4 D5 F5 A5:1.5 G5:.5 | E5:3 r:1 |
    G5:1.5 E5:.5 C5:1 A4 | F5:1 E5:.5 D5 A4:2 | Bb4:.5 D5 F5 A5 G5:1 E5 | F5:4"""
    b = """Eb5:1.5 G5:.5 Bb5:2 | A5:1 G5:.5 F5 Eb5:2 | D5:.5 F5 A5:3 | Db5:1 F5 Ab5 G5 |
    E5:2 C5 | F#5:1 A5 C6:2 | Bb5:1.5 A5:.5 G5:2 | E5:4"""
    beats, t = rng.choice([[0], [0, 2.5], [1, 3]]), 0
    for part in rng.choice(["AABA", "ABA", "AA"]):
        s.write(a if part == "A" else b, t)
        for name in ("Fmaj9 D7 Gm9 C9 Am7 Dm9 Gm7 Fmaj7" if part == "A" else "Cm9 F9 Bbmaj7 Eb9 Am7 D7 Gm9 C9").split():
            chord = s.chord(name, 3)
            s.add(chord[0] - 12, t, 2, 1)
            s.add(chord[2] - 12, t + 2, 2, 1)
            for beat in beats:
                s.add(chord[1:], t + beat, 1.5, 1)
            t += 4
