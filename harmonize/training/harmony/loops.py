"""Short made-up progressions, as composers sketch them; the corpora have nothing this bare."""

import numpy as np
from numpy.random import Generator

from harmonize.harmony.vocabulary import chord_class
from harmonize.music.song import Song, tidy
from harmonize.music.timeline import Timeline
from harmonize.theory.kinds import INTERVALS
from harmonize.training.harmony.arranging import Band
from harmonize.training.harmony.pieces import RESOLUTION, make_labels

# A key, then a chord's root, kind, tonicized tonic and bass.
_Step = tuple[int, int, str, int, int]
# Each degree: its root, its triad and its seventh chord, the tonic it is read against, and what may follow.
_MAJOR = {
    "I": (0, "maj", "maj7", 0, "IV IV IV V V V vi vi ii ii iii V/V V/vi V/ii V/IV bVII"),
    "ii": (2, "min", "min7", 0, "V V V V V IV iii vii"),
    "iii": (4, "min", "min7", 0, "vi vi IV IV ii"),
    "IV": (5, "maj", "maj7", 0, "V V V V I I I ii vi iv V/V"),
    "iv": (5, "min", "min7", 0, "I I V"),
    "V": (7, "maj", "7", 0, "I I I I vi vi vi IV"),
    "vi": (9, "min", "min7", 0, "IV IV IV IV ii ii iii V V/V"),
    "vii": (11, "dim", "hdim7", 0, "I"),
    "bVII": (10, "maj", "maj", 0, "IV"),
    "V/V": (2, "maj", "7", 7, "V"),
    "V/vi": (4, "maj", "7", 9, "vi"),
    "V/ii": (9, "maj", "7", 2, "ii"),
    "V/IV": (0, "7", "7", 5, "IV"),
}
_MINOR = {
    "I": (0, "min", "min7", 0, "iv iv iv VI VI VI VII VII VII V V ii III v V/iv"),
    "ii": (2, "dim", "hdim7", 0, "V"),
    "III": (3, "maj", "maj7", 0, "VII VII iv VI"),
    "iv": (5, "min", "min7", 0, "V V V V I I VII v vii"),
    "V": (7, "maj", "7", 0, "I I I I I VI"),
    "v": (7, "min", "min7", 0, "I VI iv"),
    "VI": (8, "maj", "maj7", 0, "V V V VII VII III iv ii"),
    "VII": (10, "maj", "7", 0, "VI VI VI I III"),
    "vii": (11, "dim", "dim7", 0, "I"),
    "V/iv": (0, "maj", "7", 5, "iv"),
}


def _progression(minor: bool, rng: Generator) -> list[tuple[int, str, int]]:
    """A walk from the tonic, or a cadence that ends on it."""
    degrees = _MINOR if minor else _MAJOR
    walk = ["I"]
    if rng.random() < 0.25:
        approach = [["ii"], ["ii"], ["iv" if minor else "IV"], ["VI" if minor else "vi", "ii"]][rng.integers(4)]
        walk = [*approach, "V", "I", "I"][: len(approach) + 2 + rng.integers(2)]
    else:
        for _ in range(rng.choice([3, 3, 3, 3, 4, 7])):
            walk.append(str(rng.choice(degrees[walk[-1]][4].split())))
        if "/" in walk[-1]:
            walk.append(degrees[walk[-1]][4])
    sevenths = rng.choice([0, 0, 0, 0.3, 1, 1])
    with_seventh = {
        name: rng.random() < max(sevenths, 0.25 * name.startswith("V/") + 0.25 * (name == "V")) for name in walk
    }
    steps = [(with_seventh[name], *degrees[name][:4]) for name in walk]
    return [(root, seventh if full else triad, tonicized) for full, root, triad, seventh, tonicized in steps]


def _blues(rng: Generator) -> list[tuple[int, str, int]]:
    roots = [0, rng.choice([0, 0, 5]), 0, 0, 5, 5, 0, 0, 7, rng.choice([5, 5, 7]), 0, rng.choice([0, 7])]
    kind = "7" if rng.random() < 0.75 else "maj"
    return [(int(root), kind, 0) for root in roots]


def make_loop(rng: Generator) -> tuple[Song, np.ndarray]:
    is_blues = rng.random() < 0.15
    minor = not is_blues and rng.random() < 0.4
    chords = _blues(rng) if is_blues else _progression(minor, rng)
    basses = _basses(chords, rng.choice([0, 0, 0, 0.35]), rng)
    beats, length = _meter(is_blues, rng)
    steps = [(int(minor), *chord, bass) for chord, bass in zip(chords, basses, strict=True)]
    return _play(steps * rng.choice([1, 1, 1, 2, 2, 4]), beats, length, rng)


def make_sketch(rng: Generator) -> tuple[Song, np.ndarray]:
    """Longer than a loop: several phrases, with cadential six-fours, and perhaps a change of key or the pedal."""
    is_blues = rng.random() < 0.3
    minor, tonic, inverted = not is_blues and rng.random() < 0.35, 0, rng.choice([0, 0.2, 0.4]) * (not is_blues)
    steps: list[_Step] = []
    for phrase in range(2 if is_blues else rng.integers(3, 6)):
        if phrase > 1 and rng.random() < 0.2:
            tonic = int(rng.integers(12))
        chords = _blues(rng) if is_blues else _progression(minor, rng)
        basses = _basses(chords, inverted, rng)
        if not is_blues and (tonic or rng.random() < 0.6):
            home = (0, "min" if minor else "maj", 0)
            six_four = rng.random() < 0.6
            chords += [*[home] * six_four, (7, rng.choice(["maj", "7", "7"]), 0), home]
            basses += [*[7] * six_four, 7, 0]
        steps += [
            (2 * tonic + minor, root + tonic, kind, (target + tonic) % 12, bass + tonic)
            for (root, kind, target), bass in zip(chords, basses, strict=True)
        ] * rng.choice([1, 1, 2])
    song, labels = _play(steps, *_meter(is_blues, rng), rng)
    if rng.random() < 0.3:
        song.notes["end"] = song.notes["start"] + 1 + (song.notes["end"] - song.notes["start"]) * rng.uniform(0.1, 0.6)
    return song, labels


def _basses(chords: list[tuple[int, str, int]], inverted: float, rng: Generator) -> list[int]:
    return [root + INTERVALS[kind][rng.choice([1, 1, 2]) * (rng.random() < inverted)] for root, kind, _ in chords]


def _meter(is_blues: bool, rng: Generator) -> tuple[int, int]:
    """Beats to a bar, and ticks to a chord."""
    beats = rng.choice([4, 4, 4, 4, 4, 3])
    return beats, RESOLUTION * (beats if is_blues or beats == 3 else rng.choice([4, 4, 4, 2, 2, 8]))


def _play(steps: list[_Step], beats: int, length: int, rng: Generator) -> tuple[Song, np.ndarray]:
    labels = make_labels(
        (index * length, (index + 1) * length, key, tonicized, chord_class(root, kind, bass))
        for index, (key, root, kind, tonicized, bass) in enumerate(steps)
    )
    band, floor = Band(labels, RESOLUTION, rng), int(rng.integers(45, 62))
    has_bass = rng.random() < 0.45
    if rng.random() < 0.4:
        parts = [band.chords(floor, 1, held=rng.random() < 0.7, close=not has_bass or rng.random() < 0.5)]
    else:
        parts = [band.arpeggio(floor, 1, (0.25, 0.5, 0.5, 1 if length >= 4 * RESOLUTION else 0.5))]
    if has_bass:
        parts.append(band.bass(floor - rng.choice([12, 12, 19]), rng.choice([0, 0, 0.3]), held=rng.random() < 0.7))
    if rng.random() < 0.15:
        parts.append(band.line(floor + 12, 2))
    notes = np.concatenate(parts)
    if rng.random() < 0.6:
        notes["part"] = 0
    return Song(tidy(notes), Timeline(RESOLUTION, meters=[(0, int(beats), 4)])), labels
