"""Eighties synthwave: octave bass, arpeggio, pad and lead. Model-composed."""

STYLE = "band"


def compose(s, rng):
    verse = "A4:1.5 C5:.5 E5:2 | F5:1.5 E5:.5 C5:2 | G4:1.5 C5:.5 E5:1 G5 | D5:3 B4:1"
    chorus = "A5:1 G5:.5 E5:1.5 G5:1 | A5:1 C6 A5:2 | G5:1 E5:.5 C5:1.5 E5:1 | D5:1 E5:.5 D5 B4:2"
    order = rng.choice([[0, 1, 2, 3], [0, 1, 2, 3, 2, 1, 0, 1], [0, 2, 1, 3]])
    for number, part in enumerate(rng.choice(["iivvccvvcco", "ivvccbcco", "ivcvcc"])):
        t = 16 * number
        for bar, name in enumerate(["Am", "F", "C", "G"]):
            chord = s.chord(name, 3)
            s.add(chord, t + 4 * bar, 4, 1)
            for n in range(16):
                s.add([*chord, chord[0] + 12][order[n % len(order)]] + 12, t + 4 * bar + n / 4, 0.2, 2)
            for n in range(8 * (part in "vc")):
                s.add(chord[0] - 24 + 12 * (n % 2), t + 4 * bar + n / 2, 0.4, 3)
        if part in "vc":
            s.write(verse if part == "v" else chorus, t)
