"""A twelve-tone piece for piano. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    row, t = rng.sample(range(12), 12), 0
    for _ in range(rng.choice([4, 8, 16])):
        for part, low in enumerate((60, 36)):
            sign = rng.choice([1, -1])
            form = [sign * pitch % 12 for pitch in row][:: rng.choice([1, -1])]
            now = t
            for pitch in form:
                length = rng.choice([0.25, 0.5, 0.5, 1, 1.5])
                s.add(low + pitch + rng.choice([0, 12]), now, length, part)
                now += length
        t = now
