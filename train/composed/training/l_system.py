"""An L-system read as steps up and down a scale. Model-composed."""

STYLE = "song melody"


def compose(s, rng):
    rules = rng.choice(
        [{"F": "F+F-F-F+F"}, {"F": "F+G", "G": "F-G"}, {"F": "G-F-G", "G": "F+G+F"}, {"F": "F+FG-", "G": "-FF+"}]
    )
    word = "F"
    while len(word) < 500:
        word = "".join(rules.get(letter, letter) for letter in word)
    notes, at, t = s.scale(rng.choice(["A minor", "C lydian"]), 4, 14), 5, 0
    for letter in word[: rng.choice([120, 250, 500])]:
        if letter in "+-":
            at += 1 if letter == "+" else -1
        else:
            s.add(notes[at % 14], t, 0.5)
            t += 0.5 if letter == "F" else 1
