"""Calibration and verdict thresholds, from scores on whole sources that the classifier never saw."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize

from harmonize.authorship.classifier import Calibration, Classifier
from harmonize.errors import HarmonizeError
from harmonize.evaluation.authorship import auc
from harmonize.progress import tracked
from harmonize.training.authorship.examples import EIGHT_BARS, HUMANISED, WHOLE, Examples
from harmonize.training.authorship.fitting import ClassifierSettings, fit_classifier

_FAMILIAR_SHARE = 0.99
_FEWEST_FOR_A_FIGURE = 10
# With fewer pieces than this, a source counts for less than a whole one.
_WHOLE_SOURCE = 30


def _deal_folds(examples: Examples, folds: int) -> np.ndarray:
    """Each family's fold. Those of one style are dealt in turn, so that holding one out leaves the others."""
    fold_of: dict[str, int] = {}
    real = ~examples.home_made
    for _, _, family in sorted(
        set(zip(examples.style[real], examples.human[real], examples.family[real], strict=True))
    ):
        fold_of.setdefault(family, len(fold_of) % folds)
    return np.array([fold_of[family] for family in examples.family])


def _source_weights(examples: Examples, among: np.ndarray) -> np.ndarray:
    _, source, sizes = np.unique(examples.source[among], return_inverse=True, return_counts=True)
    weights = (1 / np.maximum(sizes, _WHOLE_SOURCE))[source]
    return weights / weights.sum()


def _quantile(values: np.ndarray, share: float, weights: np.ndarray) -> float:
    weights = np.broadcast_to(weights.reshape(-1, *[1] * (values.ndim - 1)), values.shape)
    return round(float(np.quantile(values, share, weights=weights, method="inverted_cdf")), 4)


class HeldOut:
    """Every piece, scored by a classifier that was fitted without its family."""

    def __init__(self, examples: Examples, settings: ClassifierSettings, seed: int) -> None:
        self.examples, self.settings = examples, settings
        self.logit, self.distance = np.zeros((2, *examples.inputs.shape[:2]))
        self.auc_by_source: dict[str, float] = {}
        fold, validating = _deal_folds(examples, settings.folds), examples.split == "validation"
        for number in tracked(np.unique(fold).tolist(), "Holding out sources"):
            held = fold == number
            if len(set(examples.human[~held & ~validating])) < 2:
                raise HarmonizeError(
                    "no_data", "there are too few pieces to hold some out and still learn from the rest"
                )
            classifier = fit_classifier(examples, ~held & ~validating, settings, seed)
            logit = np.zeros_like(self.logit)
            logit[held | validating], distance = classifier.read(examples.inputs[held | validating])
            self.logit[held], self.distance[held] = logit[held], distance[held[held | validating]]
            for source in np.unique(examples.source[held & examples.generated]).tolist():
                own = (examples.source == source) & held
                rivals = examples.human & validating & (examples.style == examples.style[own][0])
                if min(own.sum(), rivals.sum()) >= _FEWEST_FOR_A_FIGURE:
                    self.auc_by_source[source] = round(auc(logit[rivals, WHOLE], logit[own, WHOLE]), 3)

    def calibrate(self, classifier: Classifier) -> tuple[Classifier, dict[str, Any]]:
        """The classifier with its calibration, and the figures for its checkpoint."""
        examples, settings = self.examples, self.settings
        human, generated = (_source_weights(examples, side) for side in (examples.human, examples.generated))
        validating = (examples.split == "validation") & ~examples.home_made
        seen = classifier.read(examples.inputs[validating])[0]
        seen_human, seen_style = examples.human[validating], examples.style[validating]
        # Only styles that have both classes can be compared.
        styles = [style for style in np.unique(seen_style) if len(set(seen_human[seen_style == style])) == 2]
        fair = [
            style for style in styles if min(np.bincount(seen_human[seen_style == style])) >= _FEWEST_FOR_A_FIGURE
        ] or styles
        sides = [
            [seen[(seen_style == style) & (seen_human == is_human)] for style in fair] for is_human in (True, False)
        ]

        def shifts(curve: Calibration) -> np.ndarray:
            """Of the mean score: held out and seen, for each class, under each change."""
            means = [
                human @ curve.p_human(self.logit[examples.human]),
                generated @ curve.p_human(self.logit[examples.generated]),
            ]
            means += [np.mean([curve.p_human(group).mean(0) for group in side], 0) for side in sides if side]
            return np.array(means)[:, [EIGHT_BARS, HUMANISED]] - np.array(means)[:, [WHOLE]]

        def cost(parameters: np.ndarray) -> float:
            curve = Calibration(*parameters)
            surprise = -human @ np.log(curve.p_human(self.logit[examples.human, WHOLE])) - generated @ np.log1p(
                -curve.p_human(self.logit[examples.generated, WHOLE])
            )
            return float(surprise + 100 * np.maximum(np.abs(shifts(curve)) - settings.largest_shift, 0).sum())

        bounds = [(0.01, 3), (-2, 2), (1, 20)]
        best = minimize(cost, [0.2, -0.1, 2], method="Nelder-Mead", bounds=bounds, options={"maxfev": 1500})
        curve = Calibration(*best.x.round(4).tolist())
        scores = curve.p_human(self.logit)
        curve = replace(
            curve,
            generated_below=min(_quantile(scores[examples.human], settings.false_accusations, human), 0.5),
            human_above=max(
                _quantile(scores[examples.generated, WHOLE], 1 - settings.false_acquittals, generated), 0.5
            ),
            familiar_within=_quantile(self.distance[examples.human], _FAMILIAR_SHARE, human),
        )

        accused = (scores[:, WHOLE] < curve.generated_below) & (self.distance[:, WHOLE] <= curve.familiar_within)
        figures = {
            "held-out sources": {
                "auc": _mean(list(self.auc_by_source.values())),
                "human_called_generated": round(float(human @ accused[examples.human]), 4),
                "generated_called_generated": round(float(generated @ accused[examples.generated]), 4),
                "largest_shift": round(float(np.abs(shifts(curve)).max()), 4),
                "auc_by_generator": self.auc_by_source,
                "called_generated_by_human_source": {
                    source: round(float(accused[examples.source == source].mean()), 4)
                    for source in np.unique(examples.source[examples.human]).tolist()
                },
            },
            "seen sources": {
                "auc": _mean([auc(ours[:, WHOLE], theirs[:, WHOLE]) for ours, theirs in zip(*sides, strict=True)]),
                "generated_called_generated": _mean(
                    [(curve.p_human(group[:, WHOLE]) < curve.generated_below).mean() for group in sides[1]]
                ),
            },
        }
        return replace(classifier, calibration=curve), figures


def _mean(values: list[float]) -> float | None:
    return round(float(np.mean(values)), 4) if values else None
