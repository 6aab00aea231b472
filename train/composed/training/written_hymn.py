"""A hymn in G, written out in four parts. Model-composed."""

STYLE = "chorale"


def compose(s, rng):
    lines = [
        "G2,B3,D4,G4:1 G3,B3,D4,G4 F#3,A3,D4,A4 G3,G3,D4,B4 C3,G3,E4,C5 G3,G3,D4,B4 D3,F#3,D4,A4:2",
        "G3,G3,D4,B4:1 E3,G3,E4,B4 C3,G3,E4,C5 B2,G3,D4,D5 C3,A3,E4,A4 D3,A3,D4,F#4 G2,B3,D4,G4:2",
        "G3,B3,G4,D5:1 C3,C4,G4,E5 G3,B3,G4,D5 A3,A3,E4,C5 E3,G3,E4,B4 A2,G3,E4,C#5 D3,F#3,D4,D5:2",
        "E3,G3,E4,B4:1 A2,A3,E4,C5 B2,G3,D4,D5 C3,G3,E4,C5 D3,G3,D4,B4 D3,F#3,C4,A4 G2,G3,B3,G4:2",
    ]
    stretch, t = rng.choice([1, 2]), 0
    for line in rng.choice([[0, 1, 2, 3], [0, 1, 0, 1, 2, 3], [0, 1, 2, 3] * 2]):
        t = s.write(lines[line], t, stretch=stretch)
