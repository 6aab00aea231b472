"""A march with fanfare and oom-pah. Model-composed."""

STYLE = "band"


def compose(s, rng):
    a = """Bb4:.75 Bb4:.25 D5:1 F5 D5 | Eb5:.75 F5:.25 G5:1 F5:2 |
    Eb5:.75 D5:.25 C5:1 A4 C5 | D5:.75 C5:.25 Bb4:1 F4:2 |
    Bb4:.75 Bb4:.25 D5:1 F5 Bb5 | G5:.75 F5:.25 Eb5:1 G5:2 | F5:.75 Eb5:.25 C5:1 A4 C5 | Bb4:3 r:1"""
    t = 0
    for shift in rng.choice([[0, 0], [0, 0, 5, 0], [0, 5, 5, 0]]):
        s.write(a, t, 0, shift)
        if t:
            s.write(a, t, 3, shift - 12)
        for name in ["Bb", "Eb", "F7", "Bb"] * 2:
            chord = [pitch + shift for pitch in s.chord(name, 3)]
            for beat in range(4):
                s.add(chord[2 * (beat % 2)] - 24, t + beat, 0.5, 2)
                s.add(chord, t + beat + 0.5, 0.4, 1)
            t += 4
