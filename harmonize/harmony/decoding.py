"""From the network's scores to stable segments of one chord and one key."""

from functools import cache

import numpy as np

from harmonize.harmony.extensions import added_tones, given_chord
from harmonize.harmony.repeats import first_occurrences, pooled
from harmonize.harmony.scores import HarmonyScores
from harmonize.harmony.settings import Decoding
from harmonize.harmony.vocabulary import KEY_MINOR, KEY_TONIC, KEYS, Vocabulary
from harmonize.theory.key import Key

ALTERNATIVES = 3
SEGMENT = np.dtype(
    [
        *((name, "i8") for name in ("first", "last", "chord", "added", "key", "tonicized")),
        ("probability", "f8"),
        # The next likeliest classes, and their probabilities.
        ("others", "i8", ALTERNATIVES),
        ("other_probabilities", "f8", ALTERNATIVES),
        ("key_shares", "f4", len(KEYS)),
    ]
)
_POSSIBLE_CHANGE = -2.0
_FLOOR = 1e-3
# Only a chord that somewhere has this share of the best one's probability can be chosen.
_CONTENDER = 0.4
_FOREIGN_TONE = 0.1
_PASSAGE_CHORDS = 8
# Taken off an extension's chance, divided by its tokens: on a brief chord it is mostly a passing note, and clutter.
_BRIEF_DOUBT = 0.3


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


def decode(
    scores: HarmonyScores, sounds: np.ndarray, classes: Vocabulary, decoding: Decoding, key: Key | None = None
) -> np.ndarray:
    """Segments, in frames. `sounds` is (12, frames), and `key` fixes the key."""
    candidates = scores.chords
    if key is not None:
        candidates = _reweighed(candidates, _fit_to_key(classes, key)[candidates["class"]])
    chords = _chord_of_each_token(candidates, scores.change.max(1), len(classes.chords), decoding)
    added = _added_of_each_token(scores, sounds, chords, classes, decoding)
    segments, segment = _segments(chords, added, scores.change)
    _add_class_shares(segments, segment, candidates, len(classes.chords))
    _add_keys(
        segments, segment, _key_candidates(scores.keys, chords, classes, decoding), scores.modulation, decoding, key
    )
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


def _added_of_each_token(
    scores: HarmonyScores, sounds: np.ndarray, chords: np.ndarray, classes: Vocabulary, decoding: Decoding
) -> np.ndarray:
    """Within one basic chord, the extensions change only where the change head is sure of it."""
    if not scores.tones.size:
        return np.zeros_like(chords)
    change = scores.change.max(1)
    is_peak = (change > decoding.extension_change) & (change >= np.roll(change, 1)) & (change > np.roll(change, -1))
    changed = np.diff(chords, prepend=-1) != 0
    starts = np.flatnonzero(changed | (is_peak & ~np.roll(changed, 1) & ~np.roll(changed, -1)))
    lengths = np.diff(starts, append=len(chords))
    stretch = np.arange(len(starts)).repeat(lengths)[scores.chords["token"]]
    chances = given_chord(
        np.add.reduceat(scores.tones, starts) / lengths[:, None],
        chords[starts],
        (stretch, scores.chords["class"], scores.chords["probability"] / lengths[stretch]),
        classes,
    )
    chances -= _BRIEF_DOUBT / lengths[:, None]
    heard = np.logical_or.reduceat(sounds, starts * scores.change.shape[1], axis=1).T
    return added_tones(chords[starts], chances, heard, classes, decoding.extension_chance).repeat(lengths)


def _segments(chords: np.ndarray, added: np.ndarray, change: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Runs of one chord, and the run that each token is in."""
    changed = np.diff(chords << 12 | added, prepend=-1) != 0
    starts = np.flatnonzero(changed)
    segments = np.zeros(len(starts), SEGMENT)
    # A token is labelled by its last frame, and the change head says on which of its frames the chord begins.
    segments["first"] = starts * change.shape[1] + change[starts].argmax(1) * (starts > 0)
    segments["last"] = np.append(segments["first"][1:], change.size)
    segments["chord"], segments["added"] = chords[starts], added[starts]
    return segments, np.cumsum(changed) - 1


def _add_class_shares(segments: np.ndarray, segment: np.ndarray, candidates: np.ndarray, classes: int) -> None:
    """The mean probability of each segment's chord, and of the next likeliest."""
    cells, cell = np.unique(segment[candidates["token"]] * classes + candidates["class"], return_inverse=True)
    row, chord = np.divmod(cells, classes)
    share = np.bincount(cell, candidates["probability"]) / np.bincount(segment)[row]
    chosen = chord == segments["chord"][row]
    segments["probability"][row[chosen]] = share[chosen]
    order = np.flatnonzero(~chosen)[np.argsort((row - share / 2)[~chosen], kind="stable")]
    rank = np.arange(len(order)) - np.searchsorted(row[order], row[order])
    order, rank = order[rank < ALTERNATIVES], rank[rank < ALTERNATIVES]
    segments["others"][row[order], rank], segments["other_probabilities"][row[order], rank] = chord[order], share[order]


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


def _add_keys(
    segments: np.ndarray,
    segment: np.ndarray,
    candidates: np.ndarray,
    modulation: np.ndarray,
    decoding: Decoding,
    key: Key | None,
) -> None:
    """The key may change only where the chord does. A passage that repeats is read once, on all its evidence."""
    candidate_key, above = np.divmod(candidates["class"], 12)
    by_token = _table(candidates["token"], candidate_key, candidates["probability"], len(segment), len(KEYS)).astype(
        np.float32
    )
    starts, tokens = np.flatnonzero(np.diff(segment, prepend=-1)), np.bincount(segment)[:, None]
    segments["key_shares"] = np.add.reduceat(by_token, starts) / tokens
    twins = _twins(segments["chord"]) if decoding.pools_repeats else np.arange(len(segments))
    if key is None:
        evidence = pooled(np.add.reduceat(_evidence(by_token), starts), twins) * (tokens / pooled(tokens, twins))
        path = best_path(evidence, decoding.key_switch / (modulation[starts] + _FLOOR) ** decoding.key_steadiness)
        # A tie goes to the earlier reading, and not to the lower key, which transposing would change.
        votes = tokens - np.linspace(0, 1e-6, len(tokens))[:, None]
        segments["key"] = pooled(np.eye(len(KEYS))[path] * votes, twins).argmax(1)
    else:
        segments["key"] = key.index
    row = segment[candidates["token"]]
    support = _table(row, above, candidates["probability"] * (candidate_key == segments["key"][row]), len(segments), 12)
    segments["tonicized"] = (KEY_TONIC[segments["key"]] + pooled(support, twins).argmax(1)) % 12


def _twins(chords: np.ndarray) -> np.ndarray:
    """A repeat may differ in its extensions, and may so be cut into more segments."""
    changed = np.diff(chords, prepend=-1) != 0
    return np.flatnonzero(changed)[first_occurrences(chords[changed], _PASSAGE_CHORDS)][np.cumsum(changed) - 1]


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
