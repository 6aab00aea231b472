"""How passages come back, in any meter.

People repeat at a few distances, and a change that they make in a repeat tends to come back too. A network's changes
are scattered, and each is heard once.
"""

import numpy as np

from harmonize.authorship.line import PITCHES, changes
from harmonize.authorship.recall import recall

_DISTANCES, _SHORTEST = 6, 12
# Notes are compared in runs of this many.
_RUN = 12
_LIKENESS_EDGES = np.array([0.4, 0.6, 0.8, 0.99])


def returns(voice: np.ndarray) -> np.ndarray:
    step, pitch = voice["step"], voice["pitch"]
    earlier, strength = recall(np.minimum(changes(step), 63) * PITCHES + pitch)
    votes = np.bincount((step - step[earlier])[strength >= 3], minlength=_SHORTEST + _DISTANCES)
    votes[:_SHORTEST] = 0
    distances = np.argsort(-votes, kind="stable")[:_DISTANCES]
    shares = votes[distances] / (votes.sum() + 4)
    distances = np.where(shares > 0, distances, step[-1] + 1)

    # Whether each note also comes that much earlier, or later: in full, and as an onset only.
    reach = step[-1] + 1
    roll, struck = np.zeros((3 * reach, PITCHES), bool), np.zeros(3 * reach, bool)
    roll[reach + step, pitch] = struck[reach + step] = True
    there = reach + step + np.concatenate([-distances, distances])[:, None]
    same = roll[there, pitch]
    starts = np.arange(0, len(step), _RUN)
    run, sizes = np.arange(len(step)) // _RUN, np.diff(starts, append=len(step))
    likeness = np.add.reduceat(same, starts, 1, np.int64) / sizes
    best, nearest = likeness.max(0), likeness.argmax(0)[run]

    every = np.arange(len(step))
    varied = ((likeness > 0.55) & (likeness < 0.99))[:, run] & ~same
    changed = (best[run] > 0.55) & ~same[nearest, every]
    count = np.count_nonzero(changed) + 4
    by_lag = np.bincount(np.searchsorted(_LIKENESS_EDGES, likeness.ravel()), minlength=5)[1:]
    figures = [
        (varied.any(0) & same.any(0)).sum() / (varied.any(0).sum() + 4),
        (changed & same.any(0)).sum() / count,
        (changed & struck[there[nearest, every]]).sum() / count,
        (changed[1:] & changed[:-1]).sum() / count,
        (changed & (step % 4 == 0)).sum() / count - (step % 4 == 0).mean(),
        changed.mean(),
        np.abs(np.diff(best)).sum() / len(best),
        shares @ ((distances % 64 == 0) | (distances % 48 == 0)),
        shares @ np.log(distances) / (shares.sum() + 0.01),
    ]
    by_run = np.bincount(np.searchsorted(_LIKENESS_EDGES, best), minlength=5) / len(best)
    return np.concatenate([by_run, by_lag / (by_lag.sum() + 4), np.cumsum(shares)[[0, 1, -1]], figures])
