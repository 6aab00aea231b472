"""A J-pop chorus on the royal road progression, with a key change. Model-composed."""

STYLE = "band"


def compose(s, rng):
    verse = """r:.5 A4 A4 B4 C5 B4 A4 G4 | A4:1 C5:.5 A4:1.5 r:1 | r:.5 G4 G4 A4 B4 C5 D5 B4 | C5:1.5 E5:.5 E5:2"""
    chorus = """A5:.75 G5 E5:.5 G5:1 A5 | B5:.75 A5 G5:.5 D5:1 G5 | G5:.75 E5 D5:.5 E5:1 G5:.5 B5 | C6:1 B5:.5 A5:2.5 |
    F5:.5 G5 A5 C6:1 A5:.5 G5 F5 | G5:.5 A5 B5 D6:1 B5:.5 A5 G5 | C6:1.5 B5:.5 C6:1 D6 | C6:4"""
    t = 0
    for part in rng.choice(["vvcvvcK", "cvvcK", "vvc"]):
        shift = 2 * (part == "K")
        s.write(verse if part == "v" else chorus, t, 0, shift)
        for name in ("Am F G C" if part == "v" else "Fmaj7 G7 Em7 Am Dm7 G7 C C").split():
            chord = [pitch + shift for pitch in s.chord(name, 3)]
            for n in range(8):
                s.add(chord[0] - 12, t + n / 2, 0.4, 2)
                if part != "v" or n % 4 == 0:
                    s.add(chord, t + n / 2, 0.4, 1)
            t += 4
