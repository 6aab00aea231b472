"""Slow pads with bells scattered over them. Model-composed."""

STYLE = "band"


def compose(s, rng):
    chords = rng.choice(["Cmaj9 Am9 Fmaj7 Gsus4", "Dmaj7 Bm7 Gmaj9 Asus2", "Em9 Cmaj7 Gmaj7 Dsus2"]).split()
    for block in range(rng.choice([8, 12, 16, 24])):
        chord = s.chord(chords[block % 4], 3)
        s.add([chord[0] - 12, *chord], 8 * block, 8, 1)
        for _ in range(rng.randint(3, 7)):
            s.add(rng.choice(chord) + rng.choice([12, 24]), 8 * block + rng.uniform(0, 7.5), 2)
