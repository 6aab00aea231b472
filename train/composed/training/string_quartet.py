"""A slow movement for string quartet, part by part. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    parts = [
        """B4:2 D5:1 G5 | F#5:1.5 E5:.5 D5:2 | E5:1 G5 B5 A5:.5 G5 | F#5:3 D5:1 | E5:1.5 F#5:.5 G5:1 E5 | D5:2 B4 |
        C5:1 E5 D5 F#5 | G5:4 | G5:1 F#5 E5 B4 | C5:1.5 D5:.5 E5:2 | A5:1 G5 F#5 E5 | D#5:2 F#5 | G5:1.5 A5:.5 B5:2 |
        C6:1 B5 A5 G5 | G5:2 F#5 | G5:4""",
        """G4:2 B4 | A4:4 | G4:2 B4 | B4:2 F#4 | G4:2 C5 | B4:2 G4 | A4:2 A4:1 C5 | B4:4 | B4:2 G4 | A4:2 C5 | C5:2 A4 |
        B4:4 | B4:2 D5 | E5:2 C5 | B4:2 A4 | B4:4""",
        """D4:4 | D4:2 F#4 | E4:4 | D4:4 | C4:2 E4 | D4:4 | E4:2 F#4 | D4:4 | E4:4 | E4:4 | F#4:2 C4 | F#4:2 D#4 |
        E4:2 G4 | G4:2 E4 | D4:4 | D4:4""",
        """G2:4 | D3:4 | E3:4 | B2:4 | C3:4 | G2:2 B2 | A2:2 D3 | G2:4 | E3:4 | A2:4 | F#2:2 A2 | B2:4 | E3:2 B2 |
        C3:4 | D3:2 D2 | G2:4""",
    ]
    for turn in range(rng.choice([1, 2])):
        for part, text in enumerate(parts):
            s.write(text, 64 * turn, part)
