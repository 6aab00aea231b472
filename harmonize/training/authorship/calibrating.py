"""Calibration and verdict thresholds, from scores on whole sources that the classifier never saw."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize

from harmonize.authorship.classifier import UNCALIBRATED, Calibration, Classifier
from harmonize.errors import HarmonizeError
from harmonize.evaluation.authorship import auc, probability_figures
from harmonize.progress import tracked
from harmonize.training.authorship.examples import Examples
from harmonize.training.authorship.fitting import ClassifierSettings, Fitter
from harmonize.training.authorship.views import VIEW_WEIGHTS, WHOLE

# No verdict is given at odds below three to one.
LEAST_SURE = 0.75
_FAMILIAR_SHARE = 0.99
_FEWEST_FOR_A_FIGURE = 10
_SEEN_PEOPLE = 0.75
# With fewer pieces than this, a source or a family counts for less than a whole one.
_WHOLE_SOURCE = 30
# The slope, the offset, the trusted logit and the half-trusted material. The last is at least that of a few
# chords in a pattern, which the corpus has too few of to tell.
_FIRST_GUESS, _BOUNDS = (0.5, 0, 5, 20), ((0.01, 3), (-2, 2), (0.6, 20), (12, 200))


def calibrated_classifier(fitter: Fitter) -> tuple[Classifier, dict[str, Any]]:
    """The classifier, and the figures for its checkpoint."""
    examples = fitter.examples
    held_out = HeldOut(examples, *_hold_out(fitter))
    classifier = fitter.fit(examples.split == "train")
    logit = classifier.read(fitter.scaled)[0]
    calibration = held_out.with_thresholds(held_out.best_curve(logit), fitter.settings)
    scores = calibration.p_human(logit[:, WHOLE], examples.material[:, WHOLE])
    return replace(classifier, calibration=calibration), {
        "held-out sources": held_out.figures(calibration),
        "seen sources": _by_style(examples, examples.split == "validation", scores, calibration),
    }


def _deal_folds(examples: Examples, folds: int) -> np.ndarray:
    """Each family's fold. Those of one style are dealt in turn, so that holding one out leaves the others."""
    fold_of: dict[str, int] = {}
    real = examples.people | examples.generated | examples.scripted
    columns = (examples.scripted, examples.style, examples.people, examples.family)
    for *_, family in sorted(set(zip(*(column[real] for column in columns), strict=True))):
        fold_of.setdefault(family, len(fold_of) % folds)
    return np.array([fold_of[family] for family in examples.family])


def _hold_out(fitter: Fitter) -> np.ndarray:
    """The logit and the distance of every view, from a classifier that was fitted without the piece's family."""
    examples = fitter.examples
    found = np.zeros((2, *examples.material.shape))
    fold = _deal_folds(examples, fitter.settings.folds)
    for number in tracked(np.unique(fold).tolist(), "Holding out sources"):
        rest = (fold != number) & (examples.split == "train")
        if len(set(examples.people[rest & ~examples.anyones])) < 2:
            raise HarmonizeError("no_data", "there are too few pieces to hold some out and still learn from the rest")
        found[:, fold == number] = fitter.fit(rest).read(fitter.scaled[fold == number])
    return found


def _even_weights(names: np.ndarray) -> np.ndarray:
    """Under which each name counts for one, or for less if it has few pieces."""
    _, index, sizes = np.unique(names, return_inverse=True, return_counts=True)
    return (1 / np.maximum(sizes, _WHOLE_SOURCE))[index]


def _quantile(values: np.ndarray, share: float, weights: np.ndarray | None = None) -> float:
    return round(float(np.quantile(values, share, weights=weights, method="inverted_cdf")), 4)


class HeldOut:
    def __init__(self, examples: Examples, logit: np.ndarray, distance: np.ndarray) -> None:
        self.examples, self.logit, self.distance = examples, logit, distance
        # Every family of generators counts the same, and in each style the people weigh as much as its generators.
        self.weights = np.zeros(len(logit))
        family = np.where(examples.scripted, "", examples.family)
        for style in np.unique(examples.style):
            human, generated = (
                side & (examples.style == style) for side in (examples.people, examples.generated | examples.scripted)
            )
            if human.any() and generated.any():
                self.weights[generated], people = (
                    _even_weights(family[generated]),
                    _even_weights(examples.source[human]),
                )
                self.weights[human] = people * self.weights[generated].sum() / people.sum()
        self.human_weights = _even_weights(examples.source[examples.people])

    def best_curve(self, seen_logit: np.ndarray) -> Calibration:
        """A new generator meets people like those in training as well as others, so some of the people are validation
        pieces, with the logit from a classifier that knows their source."""
        examples, seen_weights = self.examples, np.zeros_like(self.weights)
        weights = self.weights.copy()
        for style in np.unique(examples.style[examples.people & (examples.split == "validation")]):
            own = examples.people & (examples.style == style)
            even = _even_weights(examples.source[seen := own & (examples.split == "validation")])
            seen_weights[seen] = _SEEN_PEOPLE * even * weights[own].sum() / even.sum()
            weights[own] *= 1 - _SEEN_PEOPLE
        rows = np.concatenate([np.flatnonzero(weights), np.flatnonzero(seen_weights)])
        logit = np.concatenate([self.logit[weights > 0], seen_logit[seen_weights > 0]])
        weights = np.concatenate([weights[weights > 0], seen_weights[seen_weights > 0]]) / self.weights.sum()
        material, sign = examples.material[rows], np.where(examples.human[rows], 1, -1)

        def curve(parameters: np.ndarray) -> Calibration:
            names = ("slope", "offset", "trusted_logit", "half_trusted_material")
            return replace(UNCALIBRATED, **dict(zip(names, parameters.tolist(), strict=True)))

        def cost(parameters: np.ndarray) -> float:
            return (
                weights @ np.logaddexp(0, -sign[:, None] * curve(parameters).log_odds(logit, material)) @ VIEW_WEIGHTS
            )

        return curve(minimize(cost, _FIRST_GUESS, bounds=_BOUNDS, tol=1e-10).x.round(4))

    def with_thresholds(self, curve: Calibration, settings: ClassifierSettings) -> Calibration:
        human = self.examples.people
        curve = replace(
            curve, familiar_within=_quantile(self.distance[human, WHOLE], _FAMILIAR_SHARE, self.human_weights)
        )
        scores, generated = self._scores_with_a_verdict(curve), ~human & (self.weights > 0)
        limits = [
            1 - LEAST_SURE,
            _quantile(scores[human], settings.false_accusations, self.human_weights),
            *(_quantile(scores[own], settings.worst_false_accusations) for own in self._sources(human).values()),
        ]
        acquitting = _quantile(scores[generated], 1 - settings.false_acquittals, self.weights[generated])
        return replace(curve, generated_below=min(limits), human_above=max(acquitting, LEAST_SURE))

    def figures(self, calibration: Calibration) -> dict[str, Any]:
        examples, human = self.examples, self.examples.people
        scores = calibration.p_human(self.logit[:, WHOLE], examples.material[:, WHOLE])
        decided = self._scores_with_a_verdict(calibration)
        accused, acquitted = decided < calibration.generated_below, decided > calibration.human_above
        generated = self.weights * ~human
        groups = {
            source: (scores[rivals], scores[own])
            for source, own in self._sources(examples.generated).items()
            if (rivals := human & (examples.style == examples.style[own][0])).any()
        }
        return {
            "auc": _mean([auc(*sides) for sides in groups.values()]),
            **(probability_figures(list(groups.values())) if groups else {}),
            "human_called_generated": _mean(accused[human], self.human_weights),
            "generated_called_generated": _mean(accused, generated),
            "generated_called_human": _mean(acquitted, generated),
            "human_called_human": _mean(acquitted[human], self.human_weights),
            "chord_loops_given_a_verdict": _mean((accused | acquitted)[examples.anyones]),
            "auc_by_generator": {source: round(auc(*sides), 3) for source, sides in groups.items()},
            "called_generated_by_human_source": {
                source: _mean(accused[own]) for source, own in self._sources(human).items()
            },
        }

    def _scores_with_a_verdict(self, curve: Calibration) -> np.ndarray:
        """Of whole pieces; 0.5 for unfamiliar ones, which get no verdict."""
        scores = curve.p_human(self.logit[:, WHOLE], self.examples.material[:, WHOLE])
        return np.where(self.distance[:, WHOLE] > curve.familiar_within, 0.5, scores.round(4))

    def _sources(self, among: np.ndarray) -> dict[str, np.ndarray]:
        sources = {
            name: among & (self.examples.source == name) for name in np.unique(self.examples.source[among]).tolist()
        }
        return {name: own for name, own in sources.items() if own.sum() >= _FEWEST_FOR_A_FIGURE}


def _by_style(examples: Examples, among: np.ndarray, scores: np.ndarray, calibration: Calibration) -> dict[str, Any]:
    groups = [
        [scores[among & side & (examples.style == style)] for side in (examples.people, examples.generated)]
        for style in np.unique(examples.style)
    ]
    sizes = [min(map(len, sides)) for sides in groups]
    fewest = _FEWEST_FOR_A_FIGURE if max(sizes) >= _FEWEST_FOR_A_FIGURE else 1
    groups = [sides for sides, size in zip(groups, sizes, strict=True) if size >= fewest]
    return {
        "auc": _mean([auc(*sides) for sides in groups]),
        # Holding a source out also takes its recogniser away, so only these pieces show whom that accuses.
        "human_called_generated": _mean([(sides[0] < calibration.generated_below).mean() for sides in groups]),
        "generated_called_generated": _mean([(sides[1] < calibration.generated_below).mean() for sides in groups]),
    }


def _mean(values: np.ndarray | list[float], weights: np.ndarray | None = None) -> float | None:
    return round(float(np.average(values, weights=weights)), 4) if len(values) else None
