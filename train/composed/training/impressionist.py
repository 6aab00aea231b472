"""Rippling ninth chords with rubato, after Debussy. Model-composed."""

STYLE = "pop piano"


def compose(s, rng):
    names = rng.sample(["Dbmaj9", "Gbmaj7", "Bbm9", "Ebm9", "Ab9", "Fm7"], 4)
    notes, t = s.scale("Db pentatonic", 5, 8), 0
    for bar in range(rng.choice([12, 20, 32])):
        chord = s.chord(names[bar % 4], 2)
        run = [chord[0], chord[2], *(pitch + 12 for pitch in chord[1:]), chord[2] + 24]
        for n, pitch in enumerate(run + run[-2:0:-1]):
            s.add(pitch, t + 2 * n / (len(run) - 1) + rng.uniform(0, 0.04), 1, 1)
        for beat in sorted(rng.sample([0, 1, 1.5, 2, 3], rng.randint(1, 3))):
            s.add(rng.choice(notes), t + beat + rng.uniform(0, 0.05), 1.5)
        t += 4
