"""House piano stabs over an offbeat bass. Model-composed."""

STYLE = "loops"


def compose(s, rng):
    chords = rng.choice(["Am7 Fmaj7 Cmaj7 G", "Fm7 Dbmaj7 Ab Eb", "Dm9 Gm7 Bbmaj7 Am7"]).split()
    steps = rng.choice([[0, 3, 6, 10, 12], [0, 3, 6, 8, 11, 14], [2, 6, 9, 12]])
    for bar in range(rng.choice([4, 8, 16, 32])):
        chord = s.chord(chords[bar % 4], 4)
        for step in steps:
            s.add(chord, 4 * bar + step / 4, 0.4, 1)
        for beat in range(4):
            s.add(chord[0] - 24, 4 * bar + beat + 0.5, 0.4, 2)
        for n in range(16 * (bar % 8 >= 4)):
            if rng.random() < 0.4:
                s.add(rng.choice(chord) + 12, 4 * bar + n / 4, 0.2)
