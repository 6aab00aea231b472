"""A short fugue in D minor. Model-composed."""

STYLE = "classical"


def compose(s, rng):
    subject = "D4:1 A4 F4:.5 E4 D4 C#4 | D4 E4 F4 G4 A4:1 Bb4:.5 A4"
    counter = "F4:.5 G4 A4 F4 D5:1 E5 | F5:.5 E5 D5 Bb4 C#5:1 E5"
    free = "D4:2 A3 | Bb3:1 G3 A3:2"
    t = 0
    for number, key in enumerate(rng.choice([[0, 7, -12, 5, 7, 0], [0, 7, 0, -5, 5, -2, -12, 0]])):
        s.write(subject, t, 0, key)
        if number:
            s.write(counter, t, 1, key - 12 * (key > 0))
        if number > 1:
            s.write(free, t, 2, key % 12 - 12)
        t += 8
        if number % 3 == 2:
            notes = s.scale("D minor", 3, 24)
            for down in range(4):
                for n, step in enumerate([4, 3, 2, 1, 2, 3, 4, 2]):
                    s.add(notes[14 + step - down], t + n / 4, 0.25)
                s.add(notes[7 - down], t, 1, 2)
                s.add(notes[9 - down], t + 1, 1, 2)
                t += 2
    s.add("D3,A3,F#4,D5", t, 4)
