"""A whole pop song: intro, verses, choruses and a bridge. Model-composed."""

STYLE = "band"


def compose(s, rng):
    sections = {
        "i": ("C G Am F", ""),
        "v": (
            "C G Am F",
            "E4:.5 E4 G4:1 G4:.5 A4 G4:1 | D4:.5 D4 G4:1 B4 A4:.5 G4 | A4:1 A4:.5 G4 E4:1 C4 | F4 E4:.5 D4 C4:2",
        ),
        "p": ("Dm Em F G", "F4:1 F4:.5 G4 A4:2 | G4:1 G4:.5 A4 B4:2 | A4:1 A4:.5 B4 C5:2 | D5:1 C5 B4 G4"),
        "c": ("F G C Am", "C5:1 C5:.5 D5 C5:1 A4 | B4:1 B4:.5 C5 D5:2 | E5:1.5 D5:.5 C5:1 G4 | A4:.5 B4 C5:1 A4:2"),
        "b": ("Am Em F G", "E5:2 C5 | B4:2 G4 | A4:1 C5 F5 E5 | D5:4"),
    }
    busy = rng.choice([[0, 1, 2, 3], [0, 1.5, 3], [0, 1.5, 2, 3.5]])
    for number, part in enumerate(rng.choice(["ivvpccvvpccbcci", "ivvccvvccbbcc", "ivpcvpcbc"])):
        names, tune = sections[part]
        s.write(tune, 16 * number, 0, 12)
        for bar, name in enumerate(names.split()):
            chord, t = s.chord(name, 3), 16 * number + 4 * bar
            for beat in busy if part == "c" else (0, 2):
                s.add(chord, t + beat, 1, 1)
            for n in range(0, 8 * (part != "i"), 1 if part == "c" else 4):
                s.add(chord[0] - 12, t + n / 2, 0.5, 2)
