"""Reggae with offbeat chords and a melodica. Model-composed."""

STYLE = "band"


def compose(s, rng):
    chords = rng.choice(["Am Dm", "G C", "Am G", "C F G F"]).split()
    hook = [(beat, rng.randrange(4)) for beat in sorted(rng.sample([0, 0.5, 1, 1.5, 2, 2.5, 3], 4))]
    for bar in range(rng.choice([16, 24, 32])):
        chord, t = s.chord(chords[bar % len(chords)], 4), 4 * bar
        for beat in range(4):
            s.add(chord, t + beat + 0.5, 0.2, 1)
        for beat, tone in ((0, 0), (0.75, 0), (1.5, 1), (2, 2), (3, 0)):
            s.add(chord[tone] - 24, t + beat, 0.5, 2)
        for beat, tone in hook if bar >= 4 and bar % 4 != 3 else []:
            s.add([*chord, chord[0] + 12][tone] + 12, t + beat, 0.5)
