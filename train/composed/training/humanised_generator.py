"""A song generator with sections, voice leading and loose timing. Model-composed."""

STYLE = "band"


def compose(s, rng):
    notes = s.scale(rng.choice(["C major", "A minor", "G mixolydian"]), 2, 32)
    loops = {
        part: rng.choice([[0, 4, 5, 3], [0, 5, 2, 6], [5, 3, 0, 4], [3, 4, 0, 0], [0, 3, 5, 4]]) for part in "ivcb"
    }
    motifs = {
        part: [(step / 2, rng.choice([0, 0, 1, 2, 2, 3, 4, 4, 5])) for step in sorted(rng.sample(range(14), 8))]
        for part in "vcb"
    }

    def loose(time):
        return max(0, time + rng.gauss(0, 0.015))

    for number, part in enumerate(rng.choice(["ivvccvvccbcci", "ivcvcbc", "ivvcci"])):
        for bar, root in enumerate(loops[part]):
            t = 16 * number + 4 * bar
            for degree in (0, 2, 4, 6)[: 3 + (part == "b")]:
                s.add(notes[10 + (root + degree - 3) % 7], loose(t), 4, 1)
            for beat in {"i": [0], "c": [0, 1, 1.5, 2, 3, 3.5]}.get(part, [0, 1.5, 2]):
                s.add(notes[root + rng.choice([0, 0, 0, 4, 7]) * (beat > 0)], loose(t + beat), 0.5, 2)
            for beat, step in motifs.get(part, []) if bar % 2 == 0 else []:
                s.add(
                    notes[17 + root + step + (rng.choice([-1, 1]) if rng.random() < 0.15 else 0)], loose(t + beat), 0.5
                )
