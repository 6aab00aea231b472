"""Major or minor, for sources that give only a tonic or a key signature."""

from itertools import pairwise

import numpy as np

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.kinds import INTERVALS
from harmonize.training.harmony.corpora.labelled import Label, joined

_ONE_MODE = 0.8  # of the time on the tonic chord
_NEARBY_TONIC_CHORDS = 2
_LEAST_EVIDENCE, _LEAST_LEAD = 0.2, 1.5


def _third(chord: Chord | None, root: int) -> int:
    """4 or 3 for a major or minor chord on this root, and otherwise 0."""
    if chord is None or chord.root != root or 7 not in INTERVALS[chord.kind]:
        return 0
    return next((third for third in (4, 3) if third in INTERVALS[chord.kind]), 0)


def with_modes(labels: list[Label]) -> list[Label]:
    """Each key with the mode of its tonic chord: in the whole song, or nearby in a song that has both."""
    moded = list(labels)
    for tonic in {label.key.pitch_class for label in labels if label.key}:
        rows = [row for row, label in enumerate(labels) if label.key and label.key.pitch_class == tonic]
        for row, share in zip(rows, _minor_shares([labels[row] for row in rows], tonic), strict=True):
            key = Key.from_index(2 * tonic + int(share > 0.5)) if max(share, 1 - share) >= _ONE_MODE else None
            moded[row] = labels[row]._replace(key=key)
    return moded


def _minor_shares(labels: list[Label], tonic: int) -> np.ndarray:
    lengths = np.array([label.end - label.start for label in labels]) + 1
    thirds = np.array([_third(label.chord, tonic) for label in labels])
    if not thirds.any():  # The tonic is a power chord or a bare note, so the other chords must tell.
        tones = [label.chord.pitch_classes if label.chord else () for label in labels]
        minor, major = (lengths @ [(tonic + third) % 12 in held for held in tones] for third in (3, 4))
        return np.full(len(labels), (minor + 1) / (minor + major + 2))
    share = lengths[thirds == 3].sum() / lengths[thirds > 0].sum()
    if max(share, 1 - share) >= _ONE_MODE:
        return np.full(len(labels), share)
    following: np.ndarray = np.cumsum(thirds > 0) - (thirds > 0)
    nearby = following[:, None] + np.arange(-_NEARBY_TONIC_CHORDS, _NEARBY_TONIC_CHORDS + 1)
    found = np.flatnonzero(thirds).take(nearby, mode="clip")
    return (lengths[found] * (thirds[found] == 3)).sum(1) / lengths[found].sum(1)


def key_of_signature(major: Key, labels: list[Label]) -> Key | None:
    """That major key or its relative minor, whichever the chart rests, cadences and ends on; None if unclear."""
    chords = [label for label in joined(labels) if label.chord]
    minor = Key(major.tonic + 3, True)
    (loser, _), (winner, key) = sorted(((_evidence(key, chords), key) for key in (major, minor)), key=lambda x: x[0])
    return key if winner >= max(_LEAST_EVIDENCE, _LEAST_LEAD * loser) else None


def _evidence(key: Key, labels: list[Label]) -> float:
    if not labels:
        return 0
    dominant, length = (key.pitch_class + 7) % 12, labels[-1].end
    evidence = 0.0
    for before, label in pairwise([labels[-1], *labels]):
        if _third(label.chord, key.pitch_class) == 4 - key.minor:
            weight = 2 if _third(before.chord, dominant) == 4 else 1
            # The last bar or two often turn round to the top, so the ending is more than the last chord.
            weight *= 4 if label.end > 0.9 * length else 1
            evidence += weight * (label.end - label.start) / length
    return evidence
