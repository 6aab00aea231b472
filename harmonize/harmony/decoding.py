"""From the network's scores to stable segments of one chord and one key."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from harmonize.harmony.settings import Decoding
from harmonize.harmony.vocabulary import CHORDS, KEYS, from_tonic
from harmonize.theory.key import Key

SEGMENT = np.dtype(
    [("first", "i8"), ("last", "i8"), ("chord", "i8"), ("key", "i8"), ("tonicized", "i8"), ("probability", "f8")]
)
CANDIDATE = np.dtype([("token", "i4"), ("class", "i4"), ("probability", "f4")])
LEAST_PROBABILITY = 1.5e-3
_POSSIBLE_CHANGE = -2.0
_FLOOR = 1e-3
# Only a chord that somewhere has this share of the best one's probability can be chosen.
_CONTENDER = 0.4
_FOREIGN_TONE = 0.1
_SINGLE_LINE = 1.35


@dataclass(frozen=True)
class HarmonyScores:
    change: np.ndarray  # (tokens, frames per token), logits
    modulation: np.ndarray  # (tokens,): the chance that the key changes nearby
    # Of CANDIDATE, in token order: the classes whose probability is at least LEAST_PROBABILITY.
    chords: np.ndarray
    keys: np.ndarray


def best_path(scores: np.ndarray, switch_cost: np.ndarray) -> np.ndarray:
    """Viterbi over (steps, states) where staying is free and any switch into step i costs `switch_cost[i]`."""
    totals = scores.astype(np.float64)
    leaders, entries = [], []
    previous = totals[0]
    for row, cost in zip(totals[1:], switch_cost[1:].tolist(), strict=True):
        leader = previous.argmax()
        leaders.append(leader)
        entries.append(previous[leader] - cost)
        row += np.maximum(previous, entries[-1])
        previous = row
    path = [previous.argmax()]
    for step in range(len(leaders) - 1, -1, -1):
        path.append(path[-1] if totals[step, path[-1]] >= entries[step] else leaders[step])
    return np.array(path[::-1])


def decode(scores: HarmonyScores, decoding: Decoding, key: int | None = None) -> np.ndarray:
    """Segments, in frames; a change costs less where the change head expects one. `key` fixes the key."""
    tokens, frames_per_token = scores.change.shape
    token, chord, probability = (scores.chords[name] for name in ("token", "class", "probability"))
    if key is not None:
        probability = _reweighed(token, probability, _fit_to_key(key)[chord])
    top, leader = np.zeros(tokens, np.float32), np.zeros(tokens, np.int64)
    np.maximum.at(top, token, probability)
    leads = probability == top[token]
    leader[token[leads]] = chord[leads]
    contends = (
        np.bincount(np.append(chord[probability >= _CONTENDER * top[token]], leader[0]), minlength=len(CHORDS)) > 0
    )
    contenders, column = np.flatnonzero(contends), (np.cumsum(contends) - 1)[chord]

    change = scores.change.max(1)
    may_change = (change > _POSSIBLE_CHANGE) | (np.diff(leader, prepend=-1) != 0)
    stretch, cuts = np.cumsum(may_change) - 1, np.flatnonzero(may_change)
    evidence = _table(stretch[token], column, _evidence(probability) * contends[chord], len(cuts), len(contenders))
    path = contenders[
        best_path(evidence, np.maximum(decoding.chord_switch - decoding.change_weight * change[cuts], 0.01))
    ]
    changed = np.diff(path, prepend=-1) != 0
    starts, segment = cuts[changed], (np.cumsum(changed) - 1)[stretch]

    segments = np.empty(len(starts), SEGMENT)
    # A token is labelled by its last frame, and the change head says on which of its frames the chord begins.
    segments["first"] = starts * frames_per_token + scores.change[starts].argmax(1) * (starts > 0)
    segments["last"] = np.append(segments["first"][1:], tokens * frames_per_token)
    segments["chord"] = path[changed]
    chosen = chord == path[stretch[token]]
    segments["probability"] = np.bincount(segment[token], probability * chosen, len(starts)) / np.bincount(segment)
    segments["key"], segments["tonicized"] = _decode_keys(scores, segment, segments["chord"], decoding, key)
    return segments


@cache
def _fit_to_key(index: int) -> np.ndarray:
    """A prior for each chord class, which settles in the key's favour whatever the notes leave open."""
    key = Key.from_index(index)
    inside = {tone for tone in range(12) if key.allows(tone)}
    return np.array([_FOREIGN_TONE ** len(set(chord.pitch_classes) - inside) for chord in CHORDS])


def _decode_keys(
    scores: HarmonyScores, segment: np.ndarray, chords: np.ndarray, decoding: Decoding, key: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The key and the tonicized tonic of each segment, given the segment of each token and the chords."""
    token, probability, count = scores.keys["token"], scores.keys["probability"], segment[-1] + 1
    candidate_key, above = np.divmod(scores.keys["class"], 12)
    if decoding.fit_weight:
        # The heads are independent, and a numeral needs both to have read the passage in the same way.
        fit = decoding.chord_fit[candidate_key % 2, above, from_tonic(chords[segment[token]], candidate_key)]
        probability = _reweighed(token, probability, fit**decoding.fit_weight)
    if key is None:
        by_token = _table(token, candidate_key, probability, len(segment), KEYS).astype(np.float32)
        starts = np.searchsorted(segment, np.arange(count))
        cost = decoding.key_switch / (scores.modulation[starts] + _FLOOR) ** decoding.key_steadiness
        keys = best_path(np.add.reduceat(_evidence(by_token), starts), cost)
    else:
        keys = np.full(count, key)
    support = _table(segment[token], above, probability * (candidate_key == keys[segment[token]]), count, 12)
    return keys, (keys // 2 + support.argmax(1)) % 12


def _reweighed(token: np.ndarray, probability: np.ndarray, weight: np.ndarray) -> np.ndarray:
    weighted = probability * weight
    return (weighted / np.bincount(token, weighted)[token]).astype(np.float32)


def _evidence(probability: np.ndarray) -> np.ndarray:
    """A floored log-probability, plus the constant that makes it zero for a pruned class."""
    return np.log(1 + probability / _FLOOR)


def _table(row: np.ndarray, column: np.ndarray, weight: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return np.bincount(row * columns + np.maximum(column, 0), weight, rows * columns).reshape(rows, columns)


def confidence(probability: np.ndarray, decoding: Decoding, sounding: np.ndarray) -> np.ndarray:
    """`sounding` is the number of pitch classes in each frame of the piece."""
    is_melody = _thickness(sounding) < _SINGLE_LINE
    offset = decoding.confidence_offset + decoding.melody_offset * is_melody
    offset += decoding.crowding_slope * crowding(sounding)
    return 1 / (1 + np.exp(-decoding.confidence_slope * log_odds(probability) - offset))


def crowding(sounding: np.ndarray) -> float:
    """How many pitch classes more than a triad's sound at once, on average. Thick textures are easily misread."""
    return max(_thickness(sounding) - 3, 0)


def _thickness(sounding: np.ndarray) -> float:
    return float(sounding[sounding > 0].mean())


def log_odds(probability: np.ndarray) -> np.ndarray:
    return np.log((probability + _FLOOR) / (1 - probability + _FLOOR))
