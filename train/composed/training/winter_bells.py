"""A Christmas tune with bells and a bouncing bass. Model-composed."""

STYLE = "band"


def compose(s, rng):
    a = """D5:1 B4:.5 C5 D5:1 G5 | E5:1 E5 D5:2 | C5:1 A4:.5 B4 C5:1 F#5 | G5:1 D5 B4:2 |
    D5:1 B4:.5 C5 D5:1 G5 | A5:1 G5 E5:2 | D5:1 F#5 A5 F#5 | G5:4"""
    for turn in range(rng.choice([2, 3, 4])):
        s.write(a, 32 * turn)
        if turn % 2:
            s.write(a, 32 * turn, 3, 12)
        for bar, name in enumerate(["G", "C", "D7", "G"] * 2):
            chord, t = s.chord(name, 3), 32 * turn + 4 * bar
            s.add(chord, t, 4, 1)
            for beat in range(4):
                s.add(chord[2 * (beat % 2)] - 12, t + beat, 0.8, 2)
