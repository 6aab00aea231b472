"""Fitting the classifier's weights to a set of examples."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from sklearn.cluster import KMeans
from torch import Tensor
from torch.nn import functional

from harmonize.authorship.classifier import UNCALIBRATED, Classifier, Scale, signal_columns
from harmonize.training.authorship.descent import Descent, Network, side_by_side
from harmonize.training.authorship.examples import Examples
from harmonize.training.authorship.views import VIEW_WEIGHTS
from harmonize.training.authorship.weighing import balanced_weights, recognition_weights

_KNOTS = 9
_BATCH = 256
_PROTOTYPES = 64
_STEEPNESS, _GATE_SHARPNESS = 2, 4
_RECOGNISER_UNITS, _RECOGNISER_NOISE, _RECOGNISER_DECAY = 128, 0.35, 0.2
# With this block, the general logit does better on known generators and worse on new ones.
_TELLS_THE_STYLE = ("mean_state",)


@dataclass(frozen=True)
class ClassifierSettings:
    # Blocks of `authorship/features.py`; none named means all.
    features: tuple[str, ...] = ()
    # Whether the public corpus is joined by the played jazz of the harmony corpora.
    played_jazz: bool = False
    per_source: int = 1800
    negatives_per_style: int = 300
    # The shares of a style's generated side that are imitations and scripts; more imitations where the rest are few.
    home_made_share: float = 0.3
    script_share: float = 0.2
    # The general logit is the mean of this many networks.
    members: int = 1
    hidden_units: int = 128
    classifier_steps: int = 900
    noise: float = 0.1
    smoothing: float = 0.02
    dropout: float = 0.2
    # How often each signal is hidden, so that the others must do without it.
    signal_dropout: float = 0.15
    classifier_decay: float = 0.1
    # For the logits that recognise known generators. One must fall below minus the margin to count against a piece.
    recogniser_steps: int = 1000
    recogniser_margin: float = 2.25
    folds: int = 5
    # The share of the pieces of held-out human sources that may be called likely_generated, and of any one source.
    false_accusations: float = 0.018
    worst_false_accusations: float = 0.045
    # The share of the pieces of held-out generators that may be called likely_human.
    false_acquittals: float = 0.1

    def __post_init__(self) -> None:
        if self.folds < 2 or min(self.members, self.per_source, self.negatives_per_style, self.classifier_steps) < 1:
            raise ValueError("folds must be at least 2, and the counts at least 1")
        shares = (self.home_made_share + self.script_share, self.dropout, self.signal_dropout, 2 * self.smoothing)
        if max(*shares, self.false_accusations, self.worst_false_accusations, self.false_acquittals) > 1:
            raise ValueError("shares cannot exceed 1")


class Fitter:
    """Fits classifiers to parts of one set of examples, which it scales once."""

    def __init__(self, examples: Examples, settings: ClassifierSettings, seed: int, lookalikes: dict[str, str]) -> None:
        self.examples, self.settings, self.seed, self.lookalikes = examples, settings, seed, lookalikes
        sample = examples.inputs[_draw(self._balanced(examples.split == "train"), 4000, np.random.default_rng(seed))]
        self.knots = np.quantile(sample, np.linspace(0.005, 0.995, _KNOTS), axis=0).astype(np.float32)
        parts = np.array_split(examples.inputs, len(examples.inputs) // 32 + 1)
        self.scaled = np.concatenate([Scale(self.knots)(part) for part in parts])

    def _balanced(self, among: np.ndarray) -> np.ndarray:
        return balanced_weights(self.examples, among, self.settings.home_made_share, self.settings.script_share)

    def fit(self, among: np.ndarray) -> Classifier:
        balanced, rng = self._balanced(among), np.random.default_rng([self.seed, among.sum()])
        networks = [self._general(balanced, rng), *self._recognisers(among, balanced, rng)]
        hidden, hidden_bias, from_inputs, from_hidden, bias = side_by_side(networks)
        weight = np.vstack([from_inputs, from_hidden])
        # The gate opens for the lowest logit.
        weight, bias = (np.concatenate([part, -_GATE_SHARPNESS * part], -1) for part in (weight, bias))
        prototypes, radii = _prototypes(self.scaled[_draw(balanced, 4000, rng)], among.sum(), self.seed)
        layout = self.examples.layout
        return Classifier(layout, self.knots, hidden, hidden_bias, weight, bias, prototypes, radii, UNCALIBRATED)

    def _general(self, weights: np.ndarray, rng: Generator) -> Network:
        """One logit for all styles and generators, which is what carries over to new ones."""
        examples, settings = self.examples, self.settings
        human = np.where(examples.anyones, 0.5, np.where(examples.human, 1 - settings.smoothing, settings.smoothing))
        targets = torch.from_numpy(human[:, None]).float()
        signals = signal_columns(examples.layout) * ~examples.columns_of(_TELLS_THE_STYLE)
        descent = Descent(
            settings.hidden_units, settings.noise, settings.classifier_decay, settings.dropout, settings.signal_dropout
        )

        def loss(logits: Tensor, rows: np.ndarray) -> Tensor:
            return functional.binary_cross_entropy_with_logits(logits, targets[rows])

        draws = [_draw(weights, (settings.classifier_steps, _BATCH), rng) for _ in range(settings.members)]
        members = side_by_side([descent.run(self.scaled, signals, own, 1, loss, rng) for own in draws])
        return members.recombined(np.full((settings.members, 1), 1 / settings.members))

    def _recognisers(self, among: np.ndarray, balanced: np.ndarray, rng: Generator) -> list[Network]:
        """A logit for people against each known generator, whose marks the general one is kept too blunt to see."""
        settings = self.settings
        weights, classes = recognition_weights(self.examples, among, balanced, self.lookalikes)
        if not (classes.any() and settings.recogniser_steps):
            return []
        targets, count = torch.from_numpy(classes), int(classes.max())
        descent = Descent(
            _RECOGNISER_UNITS, _RECOGNISER_NOISE, _RECOGNISER_DECAY, settings.dropout, settings.signal_dropout
        )

        def loss(logits: Tensor, rows: np.ndarray) -> Tensor:
            return functional.cross_entropy(functional.pad(-logits, (1, 0)), targets[rows])

        draws = _draw(weights, (settings.recogniser_steps, _BATCH), rng)
        found = descent.run(self.scaled, signal_columns(self.examples.layout), draws, count, loss, rng)
        # Raised and steeper, a logit is the lowest only where it is sure of its generator.
        return [found._replace(bias=found.bias + settings.recogniser_margin).recombined(_STEEPNESS * np.eye(count))]


def _draw(weights: np.ndarray, shape: int | tuple[int, int], rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Pieces and views."""
    return rng.choice(len(weights), shape, p=weights), rng.choice(len(VIEW_WEIGHTS), shape, p=VIEW_WEIGHTS)


def _prototypes(sample: np.ndarray, pieces: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    clusters = KMeans(min(_PROTOTYPES, pieces // 20 + 1), n_init=1, max_iter=10, random_state=seed).fit(sample)
    distance = np.linalg.norm(sample - clusters.cluster_centers_[clusters.labels_], axis=1)
    members = np.bincount(clusters.labels_, minlength=clusters.n_clusters)
    return clusters.cluster_centers_, (np.bincount(clusters.labels_, distance, len(members)) + distance.mean()) / (
        members + 1
    )
