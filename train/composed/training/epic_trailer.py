"""Cinematic strings that build to a brass theme. Model-composed."""

STYLE = "band"


def compose(s, rng):
    chords = rng.choice(["Dm Bb F C", "Dm Bb Gm A"]).split()
    theme = "D5:2 F5:1 A5 | Bb5:2 A5:1 F5 | A5:1.5 G5:.5 F5:1 D5 | E5:4"
    answer = "D5:1 E5 F5 A5 | D6:2 Bb5 | C6:1.5 Bb5:.5 A5:1 G5 | A5:4"
    figure = rng.choice([[0, 0, 2, 0, 1, 0, 2, 0], [0, 2, 1, 2] * 2, [0, 0, 1, 0, 0, 2, 0, 1]])
    t = 0
    for level in rng.choice([[0, 1, 2, 2, 3, 3, 0], [0, 0, 1, 1, 2, 3, 1, 3, 3, 0]]):
        for bar, name in enumerate(chords):
            chord = s.chord(name, 3)
            s.add([chord[0] - 12, *chord], t + 4 * bar, 4, 1)
            for n, tone in enumerate(figure if level else []):
                s.add(chord[tone] + 12, t + 4 * bar + n / 2, 0.4, 2)
        if level >= 2:
            s.write(answer if t % 32 else theme, t)
        if level == 3:
            s.write(answer if t % 32 else theme, t, 3, -12)
        t += 16
    s.add("D2,D3,A3,D4,F4,D5", t, 8)
