"""Four voices, each moving to the nearest chord tone. Model-composed."""

STYLE = "chorale"


def compose(s, rng):
    moves = {"C": "F G Am Dm Em", "Dm": "G G7", "Em": "Am F", "F": "G C Dm", "G": "C C Am", "G7": "C", "Am": "F Dm"}
    voices, t = [60, 64, 72], 0
    for phrase in range(rng.choice([4, 6, 8])):
        names = ["C"]
        while len(names) < 5:
            names.append(rng.choice(moves[names[-1]].split()))
        for n, name in enumerate(names + (["G", "C"] if phrase % 2 else ["Dm", "G"])):
            chord, length = s.chord(name, 2), 2 if n == 6 else 1
            tones = [pitch + octave for pitch in chord for octave in (12, 24, 36)]
            voices = [min(tones, key=lambda pitch: abs(pitch - voice) + 2 * rng.random()) for voice in voices]
            s.add([chord[0], *voices], t, length)
            t += length
