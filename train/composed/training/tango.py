"""A tango over a habanera bass. Model-composed."""

STYLE = "game piano"


def compose(s, rng):
    a = """A4:.75 Bb4:.25 A4:.5 G#4 A4:1 D5 | F5:1.5 E5:.5 D5:2 | E5:.75 F5:.25 E5:.5 D5 C#5:1 A4 | G5:1.5 F5:.5 E5:2 |
    Bb5:.75 A5:.25 G5:.5 F5 G5:1 D5 | A5:.75 G5:.25 F5:.5 E5 F5:1 D5 | E5:.5 F5 G5 E5 C#5:1 E5 | D5:1 A4 D5 r"""
    for turn, shift in enumerate(rng.choice([[0, 12], [0, 0, 12], [0, 12, 0, 12]])):
        s.write(a, 32 * turn, 0, shift)
        for bar, name in enumerate(["Dm", "Dm", "A7", "A7", "Gm", "Dm", "A7", "Dm"]):
            chord = s.chord(name, 3)
            for beat, pitches in ((0, chord[0] - 12), (1.5, chord[2] - 12), (2, chord), (3, chord)):
                s.add(pitches, 32 * turn + 4 * bar + beat, 0.5, 1)
