"""Fitting the classifier's weights to a set of examples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import nn
from torch.nn import functional

from harmonize.authorship.classifier import Classifier, Scale
from harmonize.training.authorship.examples import Examples

_KNOTS = 9
_VIEW_WEIGHTS = (0.4, 0.15, 0.3, 0.15)
_BATCH, _RATE, _GATE_WEIGHT = 256, 4e-3, 0.1
_PROTOTYPES = 64
# A source counts as the root of its size, up to this many pieces.
_FULL_SOURCE = 300
# A style's real generators get their whole share once their weights add up to this.
_ENOUGH_GENERATED = 15


@dataclass(frozen=True)
class ClassifierSettings:
    per_source: int = 1800
    negatives_per_style: int = 300
    # The share of a style's generated side that is home-made; more where real generators are few.
    home_made_share: float = 0.3
    hidden_units: int = 128
    classifier_steps: int = 900
    noise: float = 0.1
    smoothing: float = 0.02
    dropout: float = 0.2
    classifier_decay: float = 0.1
    folds: int = 5
    # The share of the pieces of held-out human sources that may be called likely_generated.
    false_accusations: float = 0.018
    # The share of the pieces of held-out generators that may be called likely_human.
    false_acquittals: float = 0.25
    # How far cutting to eight bars or humanising may move the mean score of either class.
    largest_shift: float = 0.04

    def __post_init__(self) -> None:
        if self.folds < 2 or min(self.per_source, self.negatives_per_style, self.classifier_steps) < 1:
            raise ValueError("folds must be at least 2, and the counts at least 1")


def balanced_weights(examples: Examples, among: np.ndarray, home_made_share: float) -> np.ndarray:
    """Each style weighs the same, half human and half generated, so that style predicts nothing."""
    _, source, sizes = np.unique(examples.source[among], return_inverse=True, return_counts=True)
    weights = np.zeros(len(among))
    weights[among] = (np.minimum(sizes, _FULL_SOURCE) ** 0.5 / sizes)[source]
    for style in np.unique(examples.style):
        own = examples.style == style
        human, real, made = (own & side for side in (examples.human, examples.generated, examples.home_made))
        real_share = (
            (1 - home_made_share) * min(weights[real].sum() / _ENOUGH_GENERATED, 1) if weights[made].any() else 1
        )
        usable = weights[human].any() and weights[real | made].any()
        for side, share in ((human, 1), (real, real_share), (made, 1 - real_share)):
            weights[side] *= usable * share / max(weights[side].sum(), 1e-12)
    return weights / weights.sum()


def fit_classifier(examples: Examples, among: np.ndarray, settings: ClassifierSettings, seed: int) -> Classifier:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    weights = balanced_weights(examples, among, settings.home_made_share)
    sample = examples.inputs[rng.choice(len(weights), 4000, p=weights), rng.integers(len(_VIEW_WEIGHTS), size=4000)]
    knots = np.quantile(sample, np.linspace(0.005, 0.995, _KNOTS), axis=0).astype(np.float32)
    inputs, human = torch.from_numpy(Scale(knots)(examples.inputs)), torch.from_numpy(examples.human)

    styles = torch.from_numpy(np.unique(examples.style, return_inverse=True)[1])
    count, width, view_weights = int(styles.max()) + 1, inputs.shape[-1], torch.tensor(_VIEW_WEIGHTS)
    # The outputs: a regression for all styles, each style's correction to it, and the gate.
    hidden, output = nn.Linear(width, settings.hidden_units), nn.Linear(width + settings.hidden_units, 1 + 2 * count)
    optimizer = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=settings.classifier_decay)
    noise = torch.randn(32 * _BATCH, 1, width) * settings.noise
    for step, rows in enumerate(rng.choice(len(weights), (settings.classifier_steps, _BATCH), p=weights)):
        optimizer.param_groups[0]["lr"] = _RATE * min(1, 2 * (1 - step / settings.classifier_steps))
        features = inputs[rows] + noise[rng.integers(len(noise) - _BATCH) :][:_BATCH]
        kept = functional.dropout(torch.ones(_BATCH, 1, settings.hidden_units), settings.dropout)
        shared, corrections, gate = output(torch.cat([features, hidden(features).relu() * kept], -1)).split(
            [1, count, count], -1
        )
        style = styles[rows, None, None].expand_as(shared)
        both = torch.cat([shared, shared + corrections.gather(2, style)], -1)
        errors = functional.binary_cross_entropy_with_logits(
            both,
            human[rows, None, None].expand_as(both) * (1 - 2 * settings.smoothing) + settings.smoothing,
            reduction="none",
        )
        loss = errors.mean((0, 2)) @ view_weights - _GATE_WEIGHT * gate.log_softmax(-1).gather(2, style).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    weight, bias = (
        torch.cat([part[:1] + part[1 : 1 + count], part[1 + count :]]) for part in (output.weight, output.bias)
    )
    prototypes, radii = _prototypes(Scale(knots)(sample), among.sum(), seed)
    learned = {"hidden": hidden.weight.T, "hidden_bias": hidden.bias, "weight": weight.T, "bias": bias}
    arrays: dict[str, Any] = {name: tensor.detach().numpy() for name, tensor in learned.items()}
    return Classifier(knots=knots, prototypes=prototypes, radii=radii, **arrays)


def _prototypes(sample: np.ndarray, pieces: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    clusters = KMeans(min(_PROTOTYPES, pieces // 20 + 1), n_init=1, max_iter=10, random_state=seed).fit(sample)
    distance = np.linalg.norm(sample - clusters.cluster_centers_[clusters.labels_], axis=1)
    members = np.bincount(clusters.labels_, minlength=clusters.n_clusters)
    return clusters.cluster_centers_, (np.bincount(clusters.labels_, distance, len(members)) + distance.mean()) / (
        members + 1
    )
