"""Liquid drum and bass: pads, sub bass and a drifting pluck. Model-composed."""

STYLE = "band"


def compose(s, rng):
    chords = rng.choice(["Fm9 Dbmaj7 Bbm7 Cm7", "Em9 Cmaj9 Am9 Bm7"]).split()
    for pair in range(rng.choice([8, 16, 32])):
        chord, t = s.chord(chords[pair % 4], 3), 8 * pair
        s.add(chord, t, 8, 1)
        for beat, gap in ((0, 0), (2.5, 0), (4, 0), (6.5, 7), (7.5, 12)) if pair >= 4 else ():
            s.add(chord[0] - 24 + gap, t + beat, 1, 2)
        for n in range(0, 32, 3):
            if pair % 8 >= 2 and rng.random() < 0.7:
                s.add(rng.choice(chord) + 24, t + n / 4, 0.25)
