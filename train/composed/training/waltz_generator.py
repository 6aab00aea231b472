"""A waltz whose tune is drawn from each bar's chord. Model-composed."""

STYLE = "pop piano"


def compose(s, rng):
    names = rng.choice(["C G7 G7 C F C G7 C", "Dm Gm A7 Dm Bb Gm A7 Dm", "G Em Am D7 G C D7 G"]).split()
    for bar, name in enumerate(names * rng.choice([2, 4, 6])):
        chord, t = s.chord(name, 3), 3 * bar
        s.add(chord[0] - 12, t, 1, 1)
        s.add(chord[1:], t + 1, 1, 1)
        s.add(chord[1:], t + 2, 1, 1)
        for length in rng.choice([[1, 1, 1], [2, 1], [1.5, 0.5, 1], [3], [1, 0.5, 0.5, 1]]):
            s.add(rng.choice(chord) + rng.choice([12, 24, 24]), t, length)
            t += length
