"""A medieval dance in the Dorian mode. Model-composed."""

STYLE = "folk melody"


def compose(s, rng):
    a = "D4:1 F4:.5 G4 A4:1 A4 | B4:.5 C5 B4 G4 A4:2 | G4:1 E4:.5 F4 G4:1 E4 |"
    b = "D5:1 D5:.5 C5 A4:1 C5 | D5:.5 E5 D5 C5 A4:2 | G4:.5 A4 B4 G4 A4:1 F4 |"
    drone, t = rng.random() < 0.6, 0
    for part in rng.choice(["AB", "ABA", "ABAB"]):
        for ending in ("F4:.5 E4 D4 C4 E4:2", "F4:.5 E4 C4 E4 D4:2"):
            t = s.write((a if part == "A" else b) + " " + ending, t)
    for beat in range(0, int(t) * drone, 2):
        s.add("D3,A3", beat, 2, 1)
