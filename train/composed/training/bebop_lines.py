"""A bebop solo from arpeggios, scales and enclosures. Model-composed."""

STYLE = "jazz solo"


def compose(s, rng):
    changes = rng.choice(["Dm7 G7 Cmaj7 Cmaj7", "F7 Bb7 F7 F7 Bb7 Bb7 F7 D7 Gm7 C7 F7 C7"]).split()
    swing = rng.choice([0.5, 0.62, 0.67])
    for bar in range(rng.choice([12, 24, 36, 48])):
        chord, target = s.chord(changes[bar % len(changes)], 4), s.chord(changes[(bar + 1) % len(changes)], 4)[1]
        opening = rng.choice(
            [chord, chord[::-1], [chord[0], chord[0] + 2, chord[1], chord[2]], [*chord[1:], chord[0] + 14]]
        )
        line = [*opening, rng.choice(chord), target + 2, target + 1, target - 1]
        for n, pitch in enumerate(line[: 3 if bar % 4 == 3 else 8]):
            s.add(pitch, 4 * bar + n // 2 + swing * (n % 2), 0.3)
