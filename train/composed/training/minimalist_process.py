"""An additive process over a pulse, after Glass. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    t = 0
    for name in rng.choice(["Am F C E", "Fm Db Ab C", "Dm Bb Gm A"]).split() * rng.choice([1, 2]):
        chord = s.chord(name, 4)
        cell = [*chord, chord[0] + 12, chord[2], chord[1]]
        for size in range(3, 7):
            for pitch in cell[:size] * 2:
                s.add(pitch + 12, t, 0.5)
                s.add(chord[0 if t % 1 == 0 else 2] - 12, t, 0.5, 1)
                t += 0.5
