"""Neo-soul voicings with pentatonic fills. Model-composed."""

STYLE = "pop piano"


def compose(s, rng):
    voicings = [
        "Eb2,Bb3,D4,F4,G4",
        "D2,C4,F4,A4",
        "G2,B3,Eb4,F4,Bb4",
        "C2,Bb3,D4,Eb4,G4",
        "F2,Ab3,C4,Eb4,G4",
        "Bb1,Ab3,C4,D4,G4",
    ]
    order, notes = rng.choice([[0, 1, 2, 3], [4, 5, 0, 3], [0, 3, 4, 5]]), s.scale("C minor-pentatonic", 5, 8)
    for bar in range(rng.choice([8, 16, 24])):
        for beat in rng.choice([[0], [0, 1.75], [0, 2.5]]):
            s.add(voicings[order[bar % 4]], 4 * bar + beat + rng.uniform(0, 0.03), 1.5, 1)
        top = rng.randint(4, 7)
        for n in range(rng.choice([0, 3, 4])):
            s.add(notes[top - n], 4 * bar + 3 + n / 4, 0.25)
