"""Trap bells over an 808. Model-composed."""

STYLE = "loops"


def compose(s, rng):
    notes = s.scale("C harmonic-minor", 5, 8)
    motif = [(beat, rng.choice(notes)) for beat in (0, 0.75, 1.5, 2, 3, 3.5, 4, 4.75, 5.5, 6, 7)]
    for pair in range(rng.choice([2, 4, 8, 16])):
        for beat, pitch in motif:
            s.add(pitch, 8 * pair + beat, 0.5)
        for bar, name in enumerate(["Cm", "Ab"] if pair % 2 == 0 else ["Fm", "G"]):
            s.add(s.chord(name, 3), 8 * pair + 4 * bar, 4, 1)
            for beat in (0, 1.5, 2.75):
                s.add(s.chord(name, 1)[0], 8 * pair + 4 * bar + beat, 1, 2)
