"""A Berlin-school sequence that shifts under a slow lead. Model-composed."""

STYLE = "band"


def compose(s, rng):
    notes = s.scale(rng.choice(["D minor", "F lydian"]), 2, 32)
    sequence = [rng.choice([0, 2, 4, 7, 9, 11]) for _ in range(rng.choice([6, 8, 8]))]
    for block, root in enumerate([0, 5, 3, 4] * rng.choice([2, 3, 4])):
        for n in range(32):
            s.add(notes[7 + root + sequence[n % len(sequence)]], 8 * block + n / 4, 0.2, 2)
        s.add([notes[root + step] for step in (0, 7, 9, 11)], 8 * block, 8, 1)
        for beat in (0, 3, 4, 6) if block >= 4 else ():
            s.add(notes[21 + root + rng.choice([0, 1, 2, 4])], 8 * block + beat, 2)
