"""An Irish jig in D. Model-composed."""

STYLE = "folk melody"


def compose(s, rng):
    a = "D4:.5 F#4 A4 D5 A4 F#4 | G4 B4 D5 B4 A4 G4 | F#4 A4 D5 F#5 E5 D5 | C#5 B4 A4 E4 F#4 G4"
    a_end = "D4:.5 F#4 A4 D5 A4 F#4 | G4 B4 D5 G5 F#5 E5 | F#5 E5 D5 E5 C#5 A4 | D5:1.5 D5"
    b = "F#5:.5 G5 A5 A5 F#5 D5 | G5 A5 B5 B5 G5 E5 | F#5 G5 A5 F#5 E5 D5 | E5 C#5 A4 A4 B4 C#5"
    drone, t = rng.random() < 0.5, 0
    for part in rng.choice(["AABB", "AABBAABB", "AB"]):
        t = s.write(a_end, s.write(a if part == "A" else b, t))
    for bar in range(int(t / 3) * drone):
        s.add(s.chord("DGDA"[bar % 4], 3)[::2], 3 * bar, 3, 1)
