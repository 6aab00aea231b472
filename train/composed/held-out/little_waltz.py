"""A waltz in A minor with a major middle. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    a = """E5:2 A5:1 | G#5:1.5 A5:.5 B5:1 | C6:2 B5:1 | A5:3 | F5:2 A5:1 | E5:1.5 D5:.5 C5:1 | B4:1 C5 D5 | E5:3
    E5:2 A5:1 | G#5:1.5 A5:.5 B5:1 | C6:2 E6:1 | D6:3 | C6:1 B5 A5 | E5:2 G#5:1 | A5:3 | A5:2 r:1"""
    b = "G5:1 E5 G5 | C6:2 B5:1 | A5:1 F5 A5 | G5:3 | F5:1 D5 F5 | E5:1 G5 C6 | B5:1.5 A5:.5 G#5:1 | B5:3"
    harmony = {"A": "Am E Am Am Dm Am E7 E Am E Am Dm Am E7 Am Am", "B": "C C F C G7 C E7 E7"}
    t = 0
    for part in rng.choice(["ABA", "AABBA", "ABBA", "AB"]):
        s.write(a if part == "A" else b, t)
        for name in harmony[part].split():
            chord = s.chord(name, 3)
            s.add(chord[0] - 12, t, 1, 1)
            s.add(chord, t + 1, 1, 1)
            s.add(chord, t + 2, 1, 1)
            t += 3
