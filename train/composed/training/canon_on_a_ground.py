"""Variations that enter in canon over a ground bass. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    notes, ground = s.scale("D major", 2, 30), [7, 4, 5, 2, 3, 0, 3, 4]
    variations = []
    for count in rng.choice([[1, 2, 4, 8, 4, 1], [1, 1, 2, 2, 4, 4, 2], [1, 2, 4]]):
        shape = [rng.choice([0, 2, 4])] + [rng.randint(0, 5) for _ in range(count - 1)]
        variations.append(
            [(2 * n + 2 * k / count, root + 14 + step) for n, root in enumerate(ground) for k, step in enumerate(shape)]
        )
    for turn in range(len(variations) + 2):
        for n, root in enumerate(ground):
            s.add(notes[root], 16 * turn + 2 * n, 2, 3)
        for voice in range(3):
            for beat, degree in variations[turn - voice - 1] if 0 <= turn - voice - 1 < len(variations) else []:
                s.add(notes[degree], 16 * turn + beat, 0.5, voice)
