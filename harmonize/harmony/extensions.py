"""Extensions, from the tones that the network hears in the whole chord."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from harmonize.harmony.vocabulary import Vocabulary
from harmonize.theory.chord import Chord
from harmonize.theory.kinds import classify

_FIFTH = 7
_BESIDE_THE_FIFTH = 1 << 6 | 1 << 8
_LEAST_CHOSEN = 0.25
# The semitones above the root that each kind can take.
_ADDED = {
    "maj": (2, 5, 6, 9),
    "min": (2, 5, 9, 11),
    "7": (1, 2, 3, 5, 6, 8, 9),
    "maj7": (2, 6, 8, 9),
    "min7": (2, 5, 9),
    "hdim7": (2, 5),
    "sus4": (1, 2, 9, 10),
}
# Of each pair, only one can be meant.
_RIVALS = ((1, 2), (2, 3), (5, 6), (8, 9))
# What charts often have. Any other choice is mostly a tune or a riff over a plainer chord, so it must be surer.
_USUAL = {
    "maj": ({2}, {9}, {2, 9}),
    "min": ({2}, {9}, {11}, {2, 9}),
    "7": ({1}, {2}, {3}, {6}, {8}, {9}, {1, 8}, {1, 9}, {2, 5}, {2, 6}, {2, 9}, {3, 8}, {2, 6, 9}),
    "maj7": ({2}, {6}, {2, 6}),
    "min7": ({2}, {2, 5}),
    "sus4": ({10}, {2, 10}, {2, 9, 10}),
}
_UNUSUAL_DOUBT = 0.4
# Several corpora never label a ninth, so the network doubts one more than it should.
_NINTH, _NINTH_FAVOUR = 2, 1.3


@lru_cache(maxsize=8)
def _tables(classes: Vocabulary) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's twelve tones from its root up, the choices of added tones as bits, and doubts by form and choice."""
    subsets = (set(some) for steps in _ADDED.values() for n in range(len(steps) + 1) for some in combinations(steps, n))
    choices = list(dict.fromkeys(frozenset(some) for some in subsets if not any(map(some.issuperset, _RIVALS))))

    def doubt(kind: str, bass: int, choice: frozenset[int]) -> float:
        if bass in choice or not choice.issubset(_ADDED.get(kind, ())):
            return np.inf
        return _UNUSUAL_DOUBT * (choice not in (set(), *_USUAL.get(kind, ())))

    roots = np.array([chord.root for chord in classes.chords])
    return (
        (roots[:, None] + np.arange(12)) % 12,
        np.array([sum(1 << step for step in choice) for choice in choices]),
        np.array([[doubt(*form, choice) for choice in choices] for form in classes.forms]),
    )


@lru_cache(maxsize=8)
def _members(classes: Vocabulary) -> np.ndarray:
    """(pitch classes, classes)"""
    return np.array([[tone in (*chord.pitch_classes, chord.bass) for chord in classes.chords] for tone in range(12)])


def given_chord(
    chances: np.ndarray, chords: np.ndarray, readings: tuple[np.ndarray, np.ndarray, np.ndarray], classes: Vocabulary
) -> np.ndarray:
    """Each tone's chance if the chord is right: an Em that might be B7 has a likely A, but is no Emadd11 for that.

    `readings` are rows of `chords`, classes that they might have, and the probabilities of those.
    """
    row, reading, probability = readings
    members, is_chosen = _members(classes), reading == chords[row]
    chosen = np.bincount(row, probability * is_chosen, len(chords))
    row, reading, probability = row[~is_chosen], reading[~is_chosen], probability[~is_chosen]
    explained = np.column_stack([np.bincount(row, probability * has[reading], len(chords)) for has in members])
    return np.where(members[:, chords].T, chances, (chances - explained) / np.maximum(chosen, _LEAST_CHOSEN)[:, None])


def added_tones(
    chords: np.ndarray, chances: np.ndarray, sounds: np.ndarray, classes: Vocabulary, least: float
) -> np.ndarray:
    """A bit for each semitone above the root that is added. Both arrays are (chords, pitch classes).

    The fifth's bit is set where an altered tone stands beside it, and not in its place.
    """
    from_root, choices, doubts = _tables(classes)
    chance = np.take_along_axis(chances * sounds, from_root[chords], 1)
    chance[:, _NINTH] *= _NINTH_FAVOUR
    margin = np.where(chance > least, chance - least, -1.0)
    support = margin @ (choices >> np.arange(12)[:, None] & 1) - doubts[chords % len(classes.forms)]
    added = choices[support.argmax(1)]
    return added | ((added & _BESIDE_THE_FIFTH > 0) & (chance[:, _FIFTH] > 0.5)) << _FIFTH


@lru_cache(maxsize=16384)
def extended(chord: Chord, added: int) -> Chord:
    steps = {step for step in range(12) if added >> step & 1}
    if chord.kind == "sus4" and 10 not in steps:
        steps &= {2}
    tones = {(tone - chord.root) % 12 for tone in chord.pitch_classes}
    # Over a ninth or a thirteenth, players call it a sharp eleventh even where they leave out the fifth.
    if 8 in steps or (6 in steps and chord.kind == "7" and not steps & {2, 9}):
        tones -= {_FIFTH} - {(chord.bass - chord.root) % 12}
    kind, extensions = classify(tones | steps) or ("", ())
    return chord._replace(extensions=extensions) if kind == chord.kind else chord
