"""Uplifting trance with a rolling bass and a plucked lead. Model-composed."""

STYLE = "band"


def compose(s, rng):
    chords = rng.choice(["Am F C G", "Fm Db Eb Cm", "Em C G D"]).split()
    lead = [rng.choice([0, 1, 2, 3]) for _ in range(6)]
    for number, layers in enumerate(
        rng.choice([["b", "ba", "p", "pl", "bapl", "bapl", "ba"], ["pa", "pl", "bapl", "b"]])
    ):
        for bar in range(8):
            chord, t = s.chord(chords[bar // 2], 4), 32 * number + 4 * bar
            tones = [*chord, chord[0] + 12]
            if "p" in layers and bar % 2 == 0:
                s.add(chord, t, 8, 1)
            for n in range(16):
                if "b" in layers and n % 4:
                    s.add(chord[0] - 24, t + n / 4, 0.2, 2)
                if "a" in layers:
                    s.add(tones[n % 4], t + n / 4, 0.2, 3)
            for step, tone in zip((0, 3, 6, 8, 11, 14), lead, strict=True):
                if "l" in layers:
                    s.add(tones[tone] + 12, t + step / 4, 0.5)
