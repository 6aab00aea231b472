"""Fingerpicked guitar with a fiddle. Model-composed."""

STYLE = "band"


def compose(s, rng):
    notes, at = s.scale("G pentatonic", 4, 9), 3
    for bar, name in enumerate(
        ["G", "G", "C", "G", "G", "Em", "D", "D", "G", "G", "C", "C", "G", "D", "G", "G"] * rng.randint(1, 3)
    ):
        chord, t = s.chord(name, 3), 4 * bar
        for n, pitch in enumerate(
            [chord[0] - 12, chord[1], chord[2] - 12, chord[2], chord[0] - 12, chord[0] + 12, chord[2] - 12, chord[1]]
        ):
            s.add(pitch, t + n / 2, 0.5, 1)
        for length in [4] if bar % 4 == 3 else rng.choice([[1, 1, 2], [0.5, 0.5, 1, 1, 1], [1.5, 0.5, 1, 1]]):
            at = max(0, min(8, at + rng.choice([-1, -1, 0, 1, 1])))
            s.add(notes[at], t, length)
            t += length
