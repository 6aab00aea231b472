"""Lo-fi hip hop with swung keys and a sparse tune. Model-composed."""

STYLE = "band"


def compose(s, rng):
    chords = rng.choice(["Dm9 G7 Cmaj7 Am7", "Fmaj7 Em7 Dm7 Cmaj7", "Am9 Dm9 G9 Cmaj9"]).split()
    notes, swing, density = s.scale("A minor-pentatonic", 4, 8), rng.choice([0, 0.08, 0.16]), rng.uniform(0.3, 0.6)
    for bar in range(rng.choice([16, 24, 32, 48])):
        chord, t = s.chord(chords[bar % 4], 3), 4 * bar
        for n, pitch in enumerate(chord):
            s.add(pitch, t + 0.02 * n, 2.4, 1)
            if bar % 2:
                s.add(pitch, t + 2.5 + swing, 1.2, 1)
        if bar >= 4:
            s.add(chord[0] - 12, t, 1.5, 2)
            s.add(chord[0] - 12, t + 2.5 + swing, 0.5, 2)
            s.add(chord[2] - 12, t + 3, 1, 2)
        for n in range(8 if bar >= 8 else 0):
            if rng.random() < density:
                s.add(rng.choice(notes), t + n / 2 + swing * (n % 2), 0.5)
