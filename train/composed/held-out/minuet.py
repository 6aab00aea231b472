"""A minuet in two voices. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    a = (
        """A4:1 D5:.5 E5 F#5:1 | G5:.5 F#5 E5:1 A4 | B4:.5 C#5 D5 E5 F#5 G5 | F#5:2 E5:1 | A5:1 F#5:.5 G5 A5:1 |
    B5:1 G5:.5 F#5 E5:1 | F#5:.5 E5 D5:1 C#5 | D5:3""",
        "D3:2 D4:1 | C#4:2 A3:1 | G3:1 F#3 D3 | A3:1 A2 G3 | F#3:2 D3:1 | G3:2 E3:1 | A3:2 A2:1 | D3:1 A2 D2",
    )
    b = (
        """F#5:1 B5:.5 A5 G5 F#5 | G5:1 E5 B4 | E5:1 A5:.5 G5 F#5 E5 | F#5:1 D5 A4 | B4:.5 C#5 D5:1 G#5 |
    A5:1 E5 C#5 | D5:.5 C#5 B4:1 G#4 | A4:3""",
        "D#3:2 B2:1 | E3:3 | C#3:2 A2:1 | D3:3 | G#3:2 E3:1 | C#3:2 A2:1 | D3:1 E3 E2 | A2:1 C#3 E3",
    )
    for number, part in enumerate(rng.choice(["ABA", "AABA", "AABABA"])):
        for hand, text in enumerate(a if part == "A" else b):
            s.write(text, 24 * number, hand)
