"""Machine-made lines in the style of a given human one."""

from collections import defaultdict

import numpy as np
from numpy.random import Generator

from harmonize.authorship.line import PITCHES, make_line, onset_count

_FORMS = ("AABA", "AABB", "ABAB", "AABBAABB", "ABABCB", "AABBCCBB", "AABACA")


def _stitch(line: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The notes `firsts[i]` to `lasts[i]`, each run moved by `shifts[i]` steps."""
    counts = lasts - firsts
    rows = np.arange(counts.sum()) + np.repeat(firsts - (np.cumsum(counts) - counts), counts)
    return make_line(line["step"][rows] + np.repeat(shifts, counts), line["pitch"][rows])


def _bend(line: np.ndarray, share: float, rng: Generator) -> np.ndarray:
    """Some notes moved to a neighbouring pitch of the piece, as a model misremembers them."""
    used = np.unique(line["pitch"])
    moves = rng.choice([-3, -2, -1, -1, 1, 1, 2, 3], len(line)) * (rng.random(len(line)) < share)
    return make_line(line["step"], used.take(np.searchsorted(used, line["pitch"]) + moves, mode="clip"))


def shuffled_bars(line: np.ndarray, rng: Generator) -> np.ndarray:
    size = rng.choice([8, 16, 16])
    order = rng.permutation(line["step"][-1] // size + 1)
    firsts, lasts = (np.searchsorted(line["step"], size * bars) for bars in (order, order + 1))
    return _bend(_stitch(line, firsts, lasts, size * (np.arange(len(order)) - order)), rng.uniform(0.05, 0.25), rng)


def markov_chain(line: np.ndarray, rng: Generator) -> np.ndarray:
    """Onsets of the piece, each followed by one that followed the same top note and place in the beat."""
    firsts = np.flatnonzero(np.diff(line["step"], prepend=-1))
    lasts, step = np.append(firsts[1:], len(line)), line["step"][firsts]
    contexts = (line["pitch"][lasts - 1] % rng.choice([12, 128]) * 16 + step % rng.choice([4, 8])).tolist()
    followers = defaultdict(list)
    for index, context in enumerate(contexts[:-1]):
        followers[context].append(index + 1)
    walk = [1]
    for chance in rng.random(len(firsts)).tolist():
        choices = followers.get(contexts[walk[-1]]) or range(1, len(firsts))
        walk.append(choices[int(chance * len(choices))])
    chosen = np.array(walk)
    chain = _stitch(line, firsts[chosen], lasts[chosen], np.cumsum(step[chosen] - step[chosen - 1]) - step[chosen])
    return _bend(chain, rng.uniform(0, 0.15), rng)


def misremembered(line: np.ndarray, rng: Generator) -> np.ndarray:
    """The piece with so many notes changed that nothing in it comes back exactly."""
    return _bend(line[rng.random(len(line)) > rng.uniform(0, 0.15)], rng.uniform(0.25, 0.6), rng)


def wandering_tune(line: np.ndarray, rng: Generator) -> np.ndarray:
    """The accompaniment as it was, under a Markov chain of the notes above it."""
    is_top = np.diff(line["step"], append=-1) != 0
    in_tune = is_top & (line["pitch"] >= np.quantile(line["pitch"][is_top], 0.15))
    if in_tune.sum() < 3:
        return line[:0]
    tune, rest = markov_chain(line[in_tune], rng), line[~in_tune]
    # The chain comes back in a key of its own.
    own = np.bincount(line["pitch"][in_tune], minlength=PITCHES)
    shift = np.correlate(own, np.bincount(tune["pitch"], minlength=PITCHES), "full").argmax() - (PITCHES - 1)
    step = tune["step"] + line["step"][in_tune][1]
    return make_line(np.append(rest["step"], step), np.append(rest["pitch"], np.maximum(tune["pitch"] + shift, 0)))


def mismatched(line: np.ndarray, rng: Generator) -> np.ndarray:
    """The upper notes over the accompaniment of other bars: parts that were made without hearing each other."""
    upper = line["pitch"] >= np.quantile(line["pitch"], rng.uniform(0.55, 0.8))
    if onset_count(line) > 0.9 * len(line):
        return misremembered(line, rng)
    bars = line["step"][-1] // 16 + 1
    moved = (line["step"] + 16 * rng.choice([1, 2, 3, 5, 7])) % (16 * bars)
    return _bend(make_line(np.where(upper, moved, line["step"]), line["pitch"]), rng.uniform(0, 0.1), rng)


def in_sections(line: np.ndarray, rng: Generator) -> np.ndarray:
    """Stretches of a generated line, repeated in a song's form."""
    size = 16 * rng.choice([4, 4, 8])
    form = np.array(["ABC".index(letter) for letter in _FORMS[rng.integers(len(_FORMS))]])
    form %= max(line["step"][-1] // size, 1)
    firsts, lasts = (np.searchsorted(line["step"], size * sections) for sections in (form, form + 1))
    return _bend(_stitch(line, firsts, lasts, size * (np.arange(len(form)) - form)), rng.choice([0, 0.03]), rng)


MAKERS = {
    "shuffled bars": shuffled_bars,
    "Markov chain": markov_chain,
    "misremembered": misremembered,
    "wandering tune": wandering_tune,
    "mismatched": mismatched,
}
