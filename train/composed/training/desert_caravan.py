"""A tune in the Hijaz scale over a drone. Model-composed."""

STYLE = "band"


def compose(s, rng):
    notes, at = [62, 63, 66, 67, 69, 70, 72, 74, 75, 78], 0
    for bar in range(rng.choice([16, 24, 32])):
        t = 4 * bar
        s.add("D2,A2", t, 4, 1)
        for beat, pitch in ((0, 50), (0.5, 57), (1.5, 57), (2, 50), (3, 51)):
            s.add(pitch, t + beat, 0.5, 2)
        for length in rng.choice([[0.5, 0.25, 0.25, 1, 2], [0.25] * 4 + [0.5, 0.5, 1, 1], [1.5, 0.5, 0.5, 0.5, 1]]):
            at = 0 if bar % 4 == 3 and t + length == 4 * bar + 4 else max(0, min(9, at + rng.choice([-1, -1, 1, 1, 2])))
            s.add(notes[at], t, length)
            t += length
