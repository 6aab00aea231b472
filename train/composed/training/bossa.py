"""A bossa nova with guitar comping and flute. Model-composed."""

STYLE = "band"


def compose(s, rng):
    tune = """r:.5 E5:1 D5:.5 E5:1 G5 | B4:3 r:1 | r:.5 F5:1 E5:.5 D5:1 C5 | B4:1.5 A4:.5 G4:2 |
    r:.5 G5:1 E5:.5 D5:1 B4 | C#5:1.5 E5:.5 G5:2 | F5:1.5 E5:.5 D5:1 A4 | B4:2 D5"""
    for chorus in range(rng.choice([2, 3, 4])):
        s.write(tune, 32 * chorus, 0, 12 * (chorus == 2))
        for bar, name in enumerate(["Cmaj7", "Cmaj7", "Dm7", "G7", "Em7", "A7", "Dm7", "G7"]):
            chord, t = s.chord(name, 3), 32 * chorus + 4 * bar
            for beat, tone in ((0, 0), (1.5, 2), (2, 2), (3.5, 0)):
                s.add(chord[tone] - 12, t + beat, 0.5, 2)
            for beat in (0, 1.5, 3) if bar % 2 == 0 else (1, 2.5):
                s.add(chord, t + beat, 0.7, 1)
