"""A music-box lullaby. Model-composed."""

STYLE = "game piano"


def compose(s, rng):
    a = "G5:1 E5 G5 | A5:2 G5:1 | F5:1 D5 F5 | E5:3 | E5:1 G5 C6 | A5:2 F5:1 | E5:1 D5 B4 | C5:3"
    b = "A5:1 C6 A5 | G5:2 E5:1 | F5:1 A5 F5 | E5:2 C5:1 | D5:1 E5 F5 | G5:2 E5:1 | D5:1 E5 D5 | G5:3"
    shape, t = rng.choice([[0, 1, 2], [0, 2, 1], [0, 1, 2, 1, 2, 1]]), 0
    for part in rng.choice(["AABA", "ABA", "AB", "ABAB"]):
        s.write(a if part == "A" else b, t)
        for name in ("C F G C C F G C" if part == "A" else "F C Dm Am Dm C G G").split():
            for n, tone in enumerate(shape):
                s.add(s.chord(name, 3)[tone], t + 3 * n / len(shape), 1, 1)
            t += 3
