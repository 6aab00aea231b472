"""A pentatonic flute tune with grace notes. Model-composed."""

STYLE = "song melody"


def compose(s, rng):
    notes, phrases = s.scale("D pentatonic", 4, 11), []
    for ending in (3, 5, 4, 5):
        at, phrase = rng.randint(3, 7), []
        for length in rng.choice(
            [[1, 0.5, 0.5, 1.5, 0.5, 1, 1], [0.5, 0.5, 1, 1, 0.5, 0.5, 2], [1.5, 0.5, 1, 1, 1, 1]]
        ):
            at = max(0, min(9, at + rng.choice([-2, -1, -1, 1, 1, 2])))
            phrase.append((at, length))
        phrases.append([*phrase, (ending, 2)])
    t = 0
    for number in [0, 1, 0, 3, 2, 1, 2, 3] * rng.choice([1, 2]):
        for at, length in phrases[number]:
            if length > 1 and t and rng.random() < 0.4:
                s.add(notes[at + 1], t - 0.125, 0.125)
            s.add(notes[at], t, length)
            t += length
