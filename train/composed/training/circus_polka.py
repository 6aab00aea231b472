"""A comic polka with chromatic runs. Model-composed."""

STYLE = "game piano"


def compose(s, rng):
    a = """G5:.25 F#5 G5 A5 G5:.5 E5 | C5:.5 E5 G5:1 | F5:.25 E5 F5 G5 F5:.5 D5 | B4:.5 D5 F5:1 |
    E5:.25 F5 F#5 G5 G#5 A5 A#5 B5 | C6:.5 A5 F5:1 | G5:.5 F5 D5 B4 | C5:.5 G4 C5:1"""
    t = 0
    for shift in rng.choice([[0, 0, 5, 0], [0, 0, 7, 7, 0, 0], [0, 1, 2]]):
        s.write(a, t, 0, shift)
        for name in ["C", "C", "G7", "G7", "C", "F", "G7", "C"]:
            chord = [pitch + shift for pitch in s.chord(name, 3)]
            for n, pitches in enumerate([chord[0] - 12, chord, chord[2] - 12, chord]):
                s.add(pitches, t + n / 2, 0.3, 1)
            t += 2
