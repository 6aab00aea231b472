"""The home key, its runner-up and its mode."""

from itertools import pairwise

import numpy as np

from harmonize.harmony.vocabulary import KEY_FOREIGN, KEYS
from harmonize.theory.chord import Chord
from harmonize.theory.key import MODES, Key
from harmonize.theory.kinds import POWER

# The opening and the close count for this share of the piece each.
_OPENING_VOTE, _CLOSING_VOTE = 0.3, 0.25
# Semitones above the tonic: the tone that gives each mode away, and the one that major or minor has instead.
_TELLING_TONES = {"dorian": (9, 8), "phrygian": (1, 2), "lydian": (6, 5), "mixolydian": (10, 11)}
# As shares of all that sounds in the key.
_LEAST_TELLING, _MOST_FOREIGN, _TELLING_TO_USUAL = 0.03, 0.04, 5
_MISFIT_COST = 20


def home_votes(shares: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """From each chord's share for each of the 24 keys."""
    votes = lengths @ shares
    for share, weight in ((shares[0], _OPENING_VOTE), (shares[-1], _CLOSING_VOTE)):
        votes += np.round(share * np.minimum(weight * lengths.sum(), 2 * votes))
    return votes


def home_key(keys: np.ndarray, lengths: np.ndarray) -> int:
    """On a tie, the one that comes first in the piece."""
    return int(keys[home_votes(np.eye(len(KEYS))[keys], lengths)[keys].argmax()])


def runner_up(votes: np.ndarray, home: int, heard: np.ndarray) -> tuple[int, float]:
    """The next key, and the home key's lead over any other as log-odds."""
    shares = votes / votes.sum() + 1e-3
    others = np.where(np.arange(len(KEYS)) == home, 0, shares)
    # The next key is named without a mode, so its plain scale should fit the notes.
    fit = np.exp(-_MISFIT_COST * KEY_FOREIGN @ heard / max(heard.sum(), 1))
    return int((others * fit).argmax()), float(np.log(shares[home] / others.max()))


def with_mode(key: Key, heard: np.ndarray, chords: list[Chord]) -> Key:
    """`heard` is how long each pitch class sounds while the music is in that key."""
    share = np.roll(heard, -key.pitch_class) / max(heard.sum(), 1)
    doubtful = _explained_otherwise([chord.transposed(-key.pitch_class) for chord in chords])
    for mode, (telling, usual) in _TELLING_TONES.items():
        if mode in doubtful:
            continue
        if MODES[mode][0] == key.minor and share[telling] > max(_LEAST_TELLING, _TELLING_TO_USUAL * share[usual]):
            on_c = Key(0, key.minor, mode)
            if sum(share[tone] for tone in range(12) if not on_c.allows(tone)) < _MOST_FOREIGN:
                return Key(key.tonic, key.minor, mode)
    return key


def _explained_otherwise(on_c: list[Chord]) -> set[str]:
    """The modes whose telling tone these chords account for in plain major."""
    steps = [(one.root, other.root) for one, other in pairwise(on_c)]
    has_dominant = any(chord.root == 7 and chord.kind == POWER for chord in on_c)
    reasons = {
        # A raised fourth that leads to the dominant belongs to that dominant.
        "lydian": steps.count((2, 7)) > steps.count((2, 0)),
        # A blues in open fifths has its lowered seventh, and only lacks the dominant's third.
        "mixolydian": has_dominant and all(chord.root != 10 for chord in on_c),
    }
    return {mode for mode, holds in reasons.items() if holds}
