"""A ragtime with a stride left hand. Model-composed."""

STYLE = "game piano"


def compose(s, rng):
    bars = {
        "C": ["E5:.25 G5:.5 E5:.25 C6:.5 G5", "G5:.25 A5 G5 E5:.5 C5:.25 E5:.5", "C5:.25 D5 D#5 E5:.5 G5:.75"],
        "F": ["A5:.25 C6:.5 A5:.25 F5:.5 A5", "F5:.25 A5 C6 D6:.5 C6:.25 A5:.5"],
        "G7": ["B4:.25 D5:.5 F5:.25 G5:.5 F5", "G5:.25 F5 D5 B4:.5 D5:.75"],
        "D7": ["F#5:.25 A5:.5 F#5:.25 D5:.5 C5"],
        "A7": ["C#5:.25 E5:.5 G5:.25 A5:1"],
    }
    strains = [
        [(name, rng.choice(bars[name])) for name in line.split()]
        for line in ("C C F C C A7 D7 G7 C C F F C G7 C C", "G7 G7 C C G7 G7 C C F F C A7 D7 G7 C C")
    ]
    for bar, (name, tune) in enumerate(
        pair for strain in rng.choice([[0, 0, 1, 0], [0, 1]]) for pair in strains[strain]
    ):
        chord = s.chord(name, 3)
        s.write(tune, 2 * bar)
        for n, pitches in enumerate([chord[0] - 12, chord, chord[2] - 12, chord]):
            s.add(pitches, 2 * bar + n / 2, 0.4, 1)
