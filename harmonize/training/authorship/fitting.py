"""Fitting the classifier's weights to a set of examples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import nn
from torch.nn import functional

from harmonize.authorship.classifier import UNCALIBRATED, Classifier, Scale, signal_columns
from harmonize.pipeline.devices import has_bfloat16
from harmonize.training.authorship.examples import Examples

_KNOTS = 9
VIEW_WEIGHTS = np.array([0.55, 0.25, 0.2])
_BATCH, _RATE = 256, 4e-3
_PROTOTYPES = 64
# A source counts as the root of its size, up to this many pieces.
_FULL_SOURCE = 300
# A style's real generators, or its scripts, get their whole share once their weights add up to this.
_ENOUGH = 15
_CHORD_LOOP_SHARE = 0.05


@dataclass(frozen=True)
class ClassifierSettings:
    # Blocks of `authorship/features.py`; none named means all.
    features: tuple[str, ...] = ()
    per_source: int = 1800
    negatives_per_style: int = 300
    # The shares of a style's generated side that are imitations and scripts; more imitations where the rest are few.
    home_made_share: float = 0.3
    script_share: float = 0.2
    hidden_units: int = 128
    classifier_steps: int = 900
    noise: float = 0.1
    smoothing: float = 0.02
    dropout: float = 0.2
    # How often each signal is hidden, so that the others must do without it.
    signal_dropout: float = 0.15
    classifier_decay: float = 0.1
    folds: int = 5
    # The share of the pieces of held-out human sources that may be called likely_generated, and of any one source.
    false_accusations: float = 0.018
    worst_false_accusations: float = 0.045
    # The share of the pieces of held-out generators that may be called likely_human.
    false_acquittals: float = 0.1

    def __post_init__(self) -> None:
        if self.folds < 2 or min(self.per_source, self.negatives_per_style, self.classifier_steps) < 1:
            raise ValueError("folds must be at least 2, and the counts at least 1")
        shares = (self.home_made_share + self.script_share, self.dropout, self.signal_dropout, 2 * self.smoothing)
        if max(*shares, self.false_accusations, self.worst_false_accusations, self.false_acquittals) > 1:
            raise ValueError("shares cannot exceed 1")


def balanced_weights(examples: Examples, among: np.ndarray, settings: ClassifierSettings) -> np.ndarray:
    """Each style weighs the same, half human and half generated, so that style predicts nothing."""
    weights = np.zeros(len(among))
    for style in np.unique(examples.style):
        own = among & (examples.style == style)
        generated = ~(examples.human | examples.scripted | examples.imitation | examples.anyones)
        sides = [own & side for side in (examples.human, generated, examples.scripted, examples.imitation)]
        for side in sides:
            _, source, sizes = np.unique(examples.source[side], return_inverse=True, return_counts=True)
            weights[side] = (np.minimum(sizes, _FULL_SOURCE) ** 0.5 / sizes)[source]
        human, real, scripted, imitated = (min(weights[side].sum() / _ENOUGH, 1) for side in sides)
        scripted *= settings.script_share
        real *= 1 - settings.home_made_share - scripted
        against = np.array([real, scripted, (1 - real - scripted) * (imitated > 0)])
        # A style with few people's pieces would only teach those pieces.
        importance = np.sqrt(human) * against.any()
        for side, share in zip(sides, [1, *against / max(against.sum(), 1e-12)], strict=True):
            weights[side] *= importance * share / max(weights[side].sum(), 1e-12)
    loops = among & examples.anyones
    weights[loops] = _CHORD_LOOP_SHARE * weights.sum() / max(loops.sum(), 1)
    return weights / weights.sum()


class Fitter:
    """Fits classifiers to parts of one set of examples, which it scales once."""

    def __init__(self, examples: Examples, settings: ClassifierSettings, seed: int) -> None:
        self.examples, self.settings, self.seed = examples, settings, seed
        sample = examples.inputs[self._draw(examples.split == "train", 4000)]
        self.knots = np.quantile(sample, np.linspace(0.005, 0.995, _KNOTS), axis=0).astype(np.float32)
        parts = np.array_split(examples.inputs, len(examples.inputs) // 32 + 1)
        self.scaled = np.concatenate([Scale(self.knots)(part) for part in parts])

    def _draw(self, among: np.ndarray, shape: int | tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Pieces and views."""
        rng, weights = np.random.default_rng(self.seed), balanced_weights(self.examples, among, self.settings)
        return rng.choice(len(weights), shape, p=weights), rng.choice(len(VIEW_WEIGHTS), shape, p=VIEW_WEIGHTS)

    def fit(self, among: np.ndarray) -> Classifier:
        examples, settings, rng = self.examples, self.settings, np.random.default_rng(self.seed)
        torch.manual_seed(self.seed)
        inputs, columns = torch.from_numpy(self.scaled), torch.from_numpy(signal_columns(examples.layout))
        human = np.where(examples.anyones, 0.5, np.where(examples.human, 1 - settings.smoothing, settings.smoothing))
        targets = torch.from_numpy(human).float()
        # One regression serves all styles: one for each would learn its few human sources, and accuse any other.
        width = inputs.shape[-1]
        hidden = nn.Linear(width, settings.hidden_units)
        output = nn.Linear(width + settings.hidden_units, 1)
        parameters = [*hidden.parameters(), *output.parameters()]
        optimizer = torch.optim.AdamW(parameters, weight_decay=settings.classifier_decay, fused=True)
        # Drawing these afresh would take longer than the rest of a step.
        noise = torch.randn(16 * _BATCH, width) * settings.noise
        shown = (torch.rand(len(noise), len(columns)) >= settings.signal_dropout).float() @ columns
        kept = functional.dropout(torch.ones(len(noise), settings.hidden_units), settings.dropout)
        for step, (rows, views) in enumerate(zip(*self._draw(among, (settings.classifier_steps, _BATCH)), strict=True)):
            optimizer.param_groups[0]["lr"] = _RATE * min(1, 1.5 * (1 - step / settings.classifier_steps))
            first, second, third = (slice(start, start + _BATCH) for start in rng.integers(len(noise) - _BATCH, size=3))
            features = (inputs[rows, views] + noise[first]) * shown[second]
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(features.device)):
                units = hidden(features).relu() * kept[third]
                outputs = functional.linear(features, output.weight[:, :width], output.bias)
                outputs = outputs + functional.linear(units, output.weight[:, width:])
            loss = functional.binary_cross_entropy_with_logits(outputs[:, 0].float(), targets[rows])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

        # The second output is the gate, which has only one regression to choose.
        weight, bias = functional.pad(output.weight, (0, 0, 0, 1)), functional.pad(output.bias, (0, 1))
        prototypes, radii = _prototypes(self.scaled[self._draw(among, 4000)], among.sum(), self.seed)
        learned = {"hidden": hidden.weight.T, "hidden_bias": hidden.bias, "weight": weight.T, "bias": bias}
        arrays: dict[str, Any] = {name: tensor.detach().numpy() for name, tensor in learned.items()}
        return Classifier(
            examples.layout, self.knots, prototypes=prototypes, radii=radii, calibration=UNCALIBRATED, **arrays
        )


def _prototypes(sample: np.ndarray, pieces: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    clusters = KMeans(min(_PROTOTYPES, pieces // 20 + 1), n_init=1, max_iter=10, random_state=seed).fit(sample)
    distance = np.linalg.norm(sample - clusters.cluster_centers_[clusters.labels_], axis=1)
    members = np.bincount(clusters.labels_, minlength=clusters.n_clusters)
    return clusters.cluster_centers_, (np.bincount(clusters.labels_, distance, len(members)) + distance.mean()) / (
        members + 1
    )
