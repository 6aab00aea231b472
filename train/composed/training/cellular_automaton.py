"""An elementary cellular automaton, one row to a step. Model-composed."""

STYLE = "game piano"


def compose(s, rng):
    rule, cells = rng.choice([30, 90, 110]), [rng.random() < 0.3 or n == 7 for n in range(15)]
    notes, step = s.scale("C pentatonic", 3, 15), rng.choice([0.25, 0.5])
    for row in range(rng.choice([64, 128, 256])):
        alive = [pitch for pitch, cell in zip(notes, cells, strict=True) if cell]
        s.add(rng.sample(alive, min(len(alive), 3)), row * step, step)
        cells = [rule >> (4 * cells[n - 1] + 2 * cells[n] + cells[(n + 1) % 15]) & 1 for n in range(15)]
