"""A jazz trio with walking bass and an improvised line. Model-composed."""

STYLE = "band"


def compose(s, rng):
    changes = rng.choice(["Dm7 G7 Cmaj7 A7", "Cm7 F7 Bbmaj7 Ebmaj7 Am7b5 D7 Gm7 Gm7"]).split()
    last = 72
    for bar in range(rng.choice([16, 32, 48])):
        chord, following = (s.chord(changes[(bar + n) % len(changes)], 2) for n in (0, 1))
        for beat, pitch in enumerate([chord[0], rng.choice(chord[1:3]), chord[2], following[0] + rng.choice([-1, 1])]):
            s.add(pitch, 4 * bar + beat, 0.9, 2)
        for beat in rng.choice([[0, 1.67], [0.67, 2], [1, 3], [0, 2.67]]):
            s.add([pitch + 12 for pitch in chord[1:]], 4 * bar + beat, 0.6, 1)
        tones = [pitch + octave for pitch in [*chord, chord[0] + 2] for octave in (24, 36)]
        for n in range(8):
            if rng.random() < 0.75:
                last = rng.choice(sorted(tones, key=lambda pitch: abs(pitch - last))[1:4])
                s.add(last, 4 * bar + n // 2 + 0.67 * (n % 2), 0.33)
