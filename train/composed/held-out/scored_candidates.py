"""The best of many random phrases, by a score for smoothness. Model-composed."""

STYLE = "song melody"


def compose(s, rng):
    notes = s.scale(rng.choice(["F major", "D minor"]), 4, 10)

    def phrase(ending):
        rhythm = [length for _ in range(3) for length in rng.choice([[1, 1, 1, 1], [1, 0.5, 0.5, 2], [1.5, 0.5, 1, 1]])]
        tries = [[rng.randrange(10) for _ in rhythm] + [ending] for _ in range(300)]
        best = min(tries, key=lambda line: sum(abs(abs(line[n + 1] - line[n]) - 1) for n in range(len(rhythm))))
        return list(zip(best, [*rhythm, 4], strict=True))

    phrases, t = {"a": phrase(4), "b": phrase(0), "c": phrase(1)}, 0
    for letter in rng.choice(["abab", "aacb", "ababcb"]):
        for degree, length in phrases[letter]:
            s.add(notes[degree], t, length)
            t += length
