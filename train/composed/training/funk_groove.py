"""Slap bass, clavinet and horn stabs. Model-composed."""

STYLE = "loops"


def compose(s, rng):
    bass = "E2:.75 E2:.25 r E3 r G2 A2:.5 r:.25 B2 D3 E3 r D3"
    for bar in range(rng.choice([4, 8, 16, 24])):
        shift = 5 * (bar % 8 in (4, 5))
        s.write(bass, 4 * bar, 2, shift)
        for step in (2, 3, 6, 9, 10, 14):
            if rng.random() < 0.85:
                s.add([pitch + shift for pitch in s.chord("Em7", 4)], 4 * bar + step / 4, 0.2, 1)
        if bar % 2:
            s.write("r:2 B4,E5:.25 r D5,G5 r E5,A5:.5 D5,G5", 4 * bar, 0, shift)
