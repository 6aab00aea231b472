"""From the network's scores to stable segments of one chord and one key."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from harmonize.harmony.settings import Decoding
from harmonize.harmony.vocabulary import KEY_MINOR, KEY_TONIC, KEYS, Vocabulary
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


def decode(scores: HarmonyScores, classes: Vocabulary, decoding: Decoding, key: Key | None = None) -> np.ndarray:
    """Segments, in frames. `key` fixes the key."""
    candidates = (
        scores.chords if key is None else _reweighed(scores.chords, _fit_to_key(classes, key)[scores.chords["class"]])
    )
    chords = _chord_of_each_token(candidates, scores.change.max(1), len(classes.chords), decoding)
    segments, segment = _segments(chords, scores.change)
    token = candidates["token"]
    chosen = candidates["probability"] * (candidates["class"] == chords[token])
    segments["probability"] = np.bincount(segment[token], chosen, len(segments)) / np.bincount(segment)
    keys = _key_candidates(scores.keys, chords, classes, decoding)
    segments["key"] = _key_of_each_segment(keys, segment, scores.modulation, decoding) if key is None else key.index
    segments["tonicized"] = _tonicized_of_each_segment(keys, segment, segments["key"])
    return segments


def _chord_of_each_token(candidates: np.ndarray, change: np.ndarray, classes: int, decoding: Decoding) -> np.ndarray:
    """A change costs less where the change head expects one."""
    token, chord, probability = (candidates[name] for name in ("token", "class", "probability"))
    top, leader = np.zeros(len(change), np.float32), np.zeros(len(change), np.int64)
    np.maximum.at(top, token, probability)
    leads = probability == top[token]
    leader[token[leads]] = chord[leads]
    contends = np.bincount(np.append(chord[probability >= _CONTENDER * top[token]], leader[0]), minlength=classes) > 0
    contenders, column = np.flatnonzero(contends), (np.cumsum(contends) - 1)[chord]

    # The path is found over stretches of tokens within which nothing suggests a change.
    may_change = (change > _POSSIBLE_CHANGE) | (np.diff(leader, prepend=-1) != 0)
    stretch, cuts = np.cumsum(may_change) - 1, np.flatnonzero(may_change)
    evidence = _table(stretch[token], column, _evidence(probability) * contends[chord], len(cuts), len(contenders))
    cost = np.maximum(decoding.chord_switch - decoding.change_weight * change[cuts], 0.01)
    return contenders[best_path(evidence, cost)][stretch]


def _segments(chords: np.ndarray, change: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Runs of one chord, and the run that each token is in."""
    changed = np.diff(chords, prepend=-1) != 0
    starts = np.flatnonzero(changed)
    segments = np.empty(len(starts), SEGMENT)
    # A token is labelled by its last frame, and the change head says on which of its frames the chord begins.
    segments["first"] = starts * change.shape[1] + change[starts].argmax(1) * (starts > 0)
    segments["last"] = np.append(segments["first"][1:], change.size)
    segments["chord"] = chords[starts]
    return segments, np.cumsum(changed) - 1


@cache
def _fit_to_key(classes: Vocabulary, key: Key) -> np.ndarray:
    """A prior for each chord class, which settles in the key's favour whatever the notes leave open."""
    inside = {tone for tone in range(12) if key.allows(tone)}
    return np.array([_FOREIGN_TONE ** len(set(chord.pitch_classes) - inside) for chord in classes.chords])


def _key_candidates(candidates: np.ndarray, chords: np.ndarray, classes: Vocabulary, decoding: Decoding) -> np.ndarray:
    """The heads are independent, and a numeral needs both to have read the passage in the same way."""
    if not decoding.fit_weight or decoding.chord_fit is None:
        return candidates
    key, above = np.divmod(candidates["class"], 12)
    fit = decoding.chord_fit[KEY_MINOR[key], above, classes.from_tonic(chords[candidates["token"]], key)]
    return _reweighed(candidates, fit**decoding.fit_weight)


def _key_of_each_segment(
    keys: np.ndarray, segment: np.ndarray, modulation: np.ndarray, decoding: Decoding
) -> np.ndarray:
    by_token = _table(keys["token"], keys["class"] // 12, keys["probability"], len(segment), len(KEYS))
    starts = np.flatnonzero(np.diff(segment, prepend=-1))
    cost = decoding.key_switch / (modulation[starts] + _FLOOR) ** decoding.key_steadiness
    return best_path(np.add.reduceat(_evidence(by_token.astype(np.float32)), starts), cost)


def _tonicized_of_each_segment(keys: np.ndarray, segment: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    (key, above), row = np.divmod(keys["class"], 12), segment[keys["token"]]
    support = _table(row, above, keys["probability"] * (key == chosen[row]), len(chosen), 12)
    return (KEY_TONIC[chosen] + support.argmax(1)) % 12


def _reweighed(candidates: np.ndarray, weight: np.ndarray) -> np.ndarray:
    weighted, token = candidates["probability"] * weight, candidates["token"]
    reweighed = candidates.copy()
    reweighed["probability"] = weighted / np.bincount(token, weighted)[token]
    return reweighed


def _evidence(probability: np.ndarray) -> np.ndarray:
    """A floored log-probability, plus the constant that makes it zero for a pruned class."""
    return np.log(1 + probability / _FLOOR)


def _table(row: np.ndarray, column: np.ndarray, weight: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return np.bincount(row * columns + np.maximum(column, 0), weight, rows * columns).reshape(rows, columns)
