"""`harmonize evaluate authorship`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from harmonize.evaluation.groups import LABELS, find_groups

_RESAMPLES = 1000
_RATES = ("human_called_generated", "generated_called_generated")


def auc(human: np.ndarray, generated: np.ndarray) -> float:
    """The chance that a human piece scores above a generated one, a tie counting half."""
    ranked = np.sort(generated)
    below, not_above = np.searchsorted(ranked, human, "left"), np.searchsorted(ranked, human, "right")
    return float((below + not_above).mean() / (2 * len(ranked)))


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
    members, resampled = defaultdict(list), {}
    for name, sides in found.items():
        judged = [[results[path] for path in sides[label]] for label in LABELS]
        scores = [np.array([0.5 if one.get("p_human") is None else one["p_human"] for one in side]) for side in judged]
        resampled[name] = np.array([auc(*(rng.choice(side, len(side)) for side in scores)) for _ in range(_RESAMPLES)])
        rates = (
            round(float(np.mean([one.get("verdict") == "likely_generated" for one in side])), 4) for side in judged
        )
        counts = dict(zip(LABELS, map(len, judged), strict=True))
        groups[name] = {
            **counts,
            **_auc_figures(auc(*scores), resampled[name]),
            **dict(zip(_RATES, rates, strict=True)),
        }
        members[name.rpartition("/")[0] or folder.resolve().name].append(name)

    def mean(names: list[str], figure: str) -> float:
        return round(float(np.mean([groups[name][figure] for name in names])), 4)

    sets = {
        title: _auc_figures(mean(names, "auc"), np.mean([resampled[name] for name in names], 0))
        | {rate: mean(names, rate) for rate in _RATES}
        for title, names in members.items()
    }
    return {"sets": sets, "groups": groups}
