"""A stormy study: sweeping arpeggios under octaves. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    names = rng.choice(["Cm Ab Fm G Cm Eb Ddim G7", "Am Dm E7 Am F Dm Bdim E"]).split()
    for bar, name in enumerate(names * rng.choice([2, 3, 4])):
        tones, t = [pitch + octave for octave in (0, 12, 24) for pitch in s.chord(name, 2)[:3]], 4 * bar
        for n, pitch in enumerate(tones + tones[-2:0:-1]):
            s.add(pitch, t + n / 4, 0.25, 1)
        for length in [[2, 1.5, 0.5], [3, 1], [1.5, 0.5, 1, 1], [4]][bar % 4]:
            pitch = rng.choice(tones[6:]) + 12
            s.add([pitch, pitch + 12] if bar >= 8 else pitch, t, length)
            t += length
