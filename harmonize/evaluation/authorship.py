"""`harmonize evaluate authorship`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from harmonize.evaluation.calibration import calibration_error
from harmonize.evaluation.groups import LABELS, find_groups

_RESAMPLES = 1000
# The side that each is a share of, and the verdict.
_RATES = {
    "human_called_generated": ("human", "likely_generated"),
    "generated_called_generated": ("generated", "likely_generated"),
    "generated_called_human": ("generated", "likely_human"),
    "human_called_human": ("human", "likely_human"),
}


def auc(human: np.ndarray, generated: np.ndarray) -> float:
    """The chance that a human piece scores above a generated one, a tie counting half."""
    ranked = np.sort(generated)
    below, not_above = np.searchsorted(ranked, human, "left"), np.searchsorted(ranked, human, "right")
    return float((below + not_above).mean() / (2 * len(ranked)))


def probability_figures(groups: Sequence[Sequence[np.ndarray]]) -> dict[str, float]:
    """From each group's human and generated scores, with every side of every group weighing the same.

    The calibration error is the mean gap between the score and the share of people, over ten equal ranges of score.
    """
    sides = [(scores, truth) for group in groups for scores, truth in zip(group, (1, 0), strict=True)]
    weights = np.concatenate([np.full(len(scores), 1 / (len(scores) * len(sides))) for scores, _ in sides])
    stated = np.concatenate([scores for scores, _ in sides])
    is_human = np.concatenate([np.full(len(scores), truth) for scores, truth in sides])
    errors = stated - is_human
    return {
        "calibration_error": calibration_error(stated, is_human, weights),
        "brier": round(float(weights @ errors**2), 4),
    }


def _auc_figures(value: float, resampled: np.ndarray) -> dict[str, float]:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return {"auc": round(value, 4), "auc_low": round(float(low), 4), "auc_high": round(float(high), 4)}


def evaluate_authorship(folder: Path, analyse: Callable[[list[str]], Iterator[dict[str, Any]]]) -> dict[str, Any]:
    """A file with no score counts as 0.5. Intervals are 95%, from resampling the files of each side."""
    found = find_groups(folder)
    paths = [path for sides in found.values() for label in LABELS for path in sides[label]]
    results = {path: report["authorship"] or {} for path, report in zip(paths, analyse(paths), strict=True)}
    rng = np.random.default_rng(0)
    groups: dict[str, dict[str, float]] = {}
    members, scores, resampled = defaultdict(list), {}, {}
    for name, sides in found.items():
        judged = {label: [results[path] for path in sides[label]] for label in LABELS}
        scores[name] = [
            np.array([0.5 if one.get("p_human") is None else one["p_human"] for one in side])
            for side in judged.values()
        ]
        resampled[name] = np.array(
            [auc(*(rng.choice(side, len(side)) for side in scores[name])) for _ in range(_RESAMPLES)]
        )
        groups[name] = {
            **{label: len(side) for label, side in judged.items()},
            **_auc_figures(auc(*scores[name]), resampled[name]),
            **probability_figures([scores[name]]),
            **{
                rate: round(float(np.mean([one.get("verdict") == verdict for one in judged[label]])), 4)
                for rate, (label, verdict) in _RATES.items()
            },
        }
        members[name.rpartition("/")[0] or folder.resolve().name].append(name)

    def mean(names: list[str], figure: str) -> float:
        return round(float(np.mean([groups[name][figure] for name in names])), 4)

    sets = {
        title: _auc_figures(mean(names, "auc"), np.mean([resampled[name] for name in names], 0))
        | probability_figures([scores[name] for name in names])
        | {rate: mean(names, rate) for rate in _RATES}
        for title, names in members.items()
    }
    return {"sets": sets, "groups": groups}
