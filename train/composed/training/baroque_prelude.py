"""A prelude of one figure, after Bach. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    names = rng.choice(
        ["Dm Gm A7 Dm Bb Gm C7 F Bb Em7b5 A7 Dm Gm Dm A7 D", "G Am7 D7 G Em A7 D G C F#dim Bm Em Am7 G D7 G"]
    )
    figure = rng.choice([[0, 2, 3, 4, 5, 3, 4, 5], [0, 3, 4, 5, 4, 3, 2, 3], [0, 1, 2, 3, 4, 3, 2, 1]])
    for bar, name in enumerate(names.split() * rng.choice([1, 2])):
        tones = sorted(s.chord(name, 3) + s.chord(name, 4))
        s.add(tones[0] - 12, 4 * bar, 4, 1)
        for n in range(16):
            s.add(tones[figure[n % 8]], 4 * bar + n / 4, 0.25)
