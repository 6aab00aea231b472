"""An elegy for piano with every bar written out. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    right = """G4:1.5 Ab4:.5 G4:1 Eb5 | D5:2 C5:1 G4 | Ab4:1 C5 F5:1.5 Eb5:.5 | D5:3 r:.5 G4 | Eb5:1.5 F5:.5 G5:1 C6 |
    Bb5:1.5 Ab5:.5 G5:1 F5 | Eb5:1 D5:.5 C5 D5:1 B4 | C5:3 r:1 | G4,Eb5:1 Ab4,F5 Bb4,G5:2 | C5,Ab5:1.5 G5:.5 Bb4,F5:2 |
    Bb4,G5:1 C5,Ab5 Eb5,Bb5 Eb6 | F5,D6:3 Bb5:1 | Eb5,C6:1.5 Bb5:.5 Ab5:1 G5 | Db5,F5:1 Ab5 Db6:2 |
    Eb5,C6:1 G5 D5,B5 F5 | Eb5,G5:2 D5:1 B4 | G4:1.5 Ab4:.5 G4:1 Eb5 |
    F5:1 Eb5:.5 D5 C5:2 | Ab4:1 D5 B4:2 | E4,G4,C5:4"""
    left = "Cm Cm Fm G Cm Fm G7 Cm Eb Bb7 Eb Bb Ab Db G7 G Cm Ab G7 C"
    shape = rng.choice([[0, 2, 4, 2], [0, 2, 3, 4, 5, 4, 3, 2], [0, 2, 3, 4, 3, 2]])
    s.write(right, 0)
    for bar, name in enumerate(left.split()):
        tones = s.chord(name, 2)[:3] + s.chord(name, 3)[:3]
        for n, tone in enumerate(shape[:1] if bar == 19 else shape):
            s.add(tones[tone], 4 * bar + 4 * n / len(shape), 1, 1)
