"""A flowing piece in the manner of Einaudi, which thickens as it goes. Model-composed."""

STYLE = "pop piano"


def compose(s, rng):
    names = rng.choice(["Bm G D A", "F#m D A E", "Am F C G"]).split()
    tops = [rng.choice([1, 2, 3]) for _ in names]
    for number, level in enumerate(rng.choice([[0, 1, 1, 2, 2, 3, 3, 1, 0], [0, 1, 2, 3, 2, 1]])):
        for bar, name in enumerate(names):
            chord, t = s.chord(name, 2), 16 * number + 4 * bar
            tones = [pitch + 24 for pitch in [*chord, chord[0] + 12, chord[1] + 12]]
            for n in range(8):
                s.add(chord[0] + [0, 7, 12, 7][n % 4], t + n / 2, 0.5, 1)
            count = [0, 2, 8, 16][level]
            for n in range(count):
                s.add(tones[tops[bar] + [1, 0, -1, 0][n % 4]], t + 4 * n / count, 4 / count)
