"""Sections whose tunes land on chord tones and pass between them. Model-composed."""

STYLE = "band"


def compose(s, rng):
    notes = s.scale("C major", 4, 15)
    rhythms = [[1, 1, 2], [1, 0.5, 0.5, 1, 1], [1.5, 0.5, 1, 1], [0.5, 0.5, 0.5, 0.5, 2], [0.5, 1, 0.5, 1, 1]]
    sections, at = {}, 7
    for part, names in zip(
        "ABC", rng.sample(["C Am F G", "F G Em Am", "Am F C G", "Dm G C Am", "C Em F G"], 3), strict=True
    ):
        sections[part] = []
        for bar, name in enumerate(names.split() * 2):
            chord, beat, tune = s.chord(name, 3), 0, []
            for length in [2, 2] if bar % 4 == 3 else rng.choice(rhythms):
                at = max(2, min(12, at + rng.choice([-2, -1, -1, 1, 1, 2])))
                if beat % 2 == 0:
                    fitting = [n for n in range(15) if notes[n] % 12 in {pitch % 12 for pitch in chord}]
                    at = min(fitting, key=lambda n: abs(n - at))
                tune.append((notes[at], beat, length))
                beat += length
            sections[part].append((chord, tune))
    broken = rng.random() < 0.6
    for bar, (chord, tune) in enumerate(b for part in rng.choice(["AABA", "ABABCB", "ABAC"]) for b in sections[part]):
        for pitch, beat, length in tune:
            s.add(pitch, 4 * bar + beat, length)
        s.add(chord, 4 * bar, 4, 1)
        s.add(chord[0] - 12, 4 * bar, 2, 2)
        s.add(chord[2] - 12, 4 * bar + 2, 2, 2)
        for n in range(8 * broken):
            s.add(chord[n % 3] + 12, 4 * bar + n / 2, 0.5, 3)
