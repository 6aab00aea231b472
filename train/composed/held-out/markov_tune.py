"""A tune from a table of transition probabilities. Model-composed."""

STYLE = "folk melody"


def compose(s, rng):
    table = {
        0: [1, 2, 4, 0],
        1: [0, 2, 2, 3],
        2: [1, 3, 4, 0],
        3: [2, 4, 2],
        4: [3, 5, 2, 7],
        5: [4, 6, 4],
        6: [7, 5],
        7: [6, 4, 5],
    }
    rhythms = [[1, 1, 1, 1], [1, 0.5, 0.5, 1, 1], [0.5] * 4 + [1, 1], [1.5, 0.5, 2], [2, 1, 1]]
    notes, at, t = s.scale("G major", 4, 8), 0, 0
    for bar in range(rng.choice([8, 16, 32])):
        for length in [2, 2] if bar % 4 == 3 else rng.choice(rhythms):
            s.add(notes[at], t, length)
            at, t = rng.choice(table[at]), t + length
