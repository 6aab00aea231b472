"""Power chords, a chorus hook and a pentatonic solo. Model-composed."""

STYLE = "band"


def compose(s, rng):
    hook = "B4:1 B4:.5 D5 E5:2 | E5:.5 D5 E5 G5 E5:2 | D5:1 B4:.5 A4 B4:1 D5 | A4:3 r:1"
    notes, at = s.scale("E minor-pentatonic", 4, 11), 5
    for number, part in enumerate(rng.choice(["vvccvvccsscc", "vccsc", "vvcvcsscc"])):
        for bar, root in enumerate([40, 40, 43, 45] if part == "v" else [40, 48, 43, 50]):
            t = 16 * number + 4 * bar
            for n in range(8):
                s.add([root, root + 7, root + 12], t + n / 2, 0.4, 1)
                s.add(root - 12, t + n / 2, 0.4, 2)
            while part == "s" and t < 16 * number + 4 * bar + 4:
                at = max(0, min(10, at + rng.choice([-2, -1, 1, 2])))
                s.add(notes[at], t, 0.25)
                t += rng.choice([0.25, 0.25, 0.5])
        if part == "c":
            s.write(hook, 16 * number)
