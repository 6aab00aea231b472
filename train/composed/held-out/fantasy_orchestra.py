"""A heroic theme with countermelody, harp and horns. Model-composed."""

STYLE = "band"


def compose(s, rng):
    theme = """D4:1.5 A4:.5 A4:2 | B4:.5 C#5 D5:1 A4:2 | G4:1 B4 D5:1.5 E5:.5 | C#5:2 A4 | B4:1.5 D5:.5 F#5:2 |
    G5:1 F#5:.5 E5 D5:2 | E5:1 G5 F#5 E5 | D5:4"""
    counter = "F#3:2 A3 | D4:2 F#4 | D4:2 B3 | E4:2 C#4 | D4:2 B3 | B3:2 G3 | G3:2 C#4 | A3:4"
    for number, layers in enumerate(
        rng.choice([["h", "ht", "htc", "tcbo"], ["t", "tcb", "h", "htcbo"], ["htb", "htcbo"]])
    ):
        t = 32 * number
        for letter, text, part, shift in (("t", theme, 0, 0), ("o", theme, 4, 12), ("c", counter, 5, 0)):
            if letter in layers:
                s.write(text, t, part, shift)
        for bar, name in enumerate(["D", "D", "G", "A", "Bm", "G", "A7", "D"]):
            chord = s.chord(name, 3)[:3]
            s.add([chord[0] - 12, *chord], t + 4 * bar, 4, 1)
            for n in range(8 * ("h" in layers)):
                s.add(chord[n % 3] + 12 * (n // 3), t + 4 * bar + n / 2, 0.5, 2)
            for beat in (0, 1.5, 2, 3) if "b" in layers else ():
                s.add(chord[0] - 24, t + 4 * bar + beat, 0.5, 3)
