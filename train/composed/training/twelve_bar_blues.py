"""A twelve-bar shuffle with licks from the blues scale. Model-composed."""

STYLE = "band"


def compose(s, rng):
    licks = [
        "G4:.67 A4:.33 C5:.67 A4:.33 r:2",
        "E5:.67 Eb5:.33 D5:.67 C5:.33 A4:2",
        "A5:1 G5:.67 E5:.33 G5:1 A5",
        "r:4",
        "r:1 C5:.67 D5:.33 E5:1 G5",
    ]
    for bar, root in enumerate([0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 7] * rng.choice([1, 2, 3, 4])):
        for beat, gap in enumerate([0, 4, 7, 9] if bar % 2 == 0 else [10, 9, 7, 4]):
            s.add(33 + root + gap, 4 * bar + beat, 0.9, 2)
        for beat in (1, 3):
            s.add([57 + root + gap for gap in (0, 4, 7, 10)], 4 * bar + beat, 0.5, 1)
        s.write(rng.choice(licks), 4 * bar)
