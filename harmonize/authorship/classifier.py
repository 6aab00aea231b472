"""From a piece's features to a calibrated score, its signals and a verdict. NumPy only."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Any

import numpy as np

from harmonize.authorship.evidence import Evidence, Summary
from harmonize.authorship.features import SIGNAL_OF, SIGNALS
from harmonize.results import Authorship, Signal

PREFIX = "classifier."
_TENSORS = ("knots", "hidden", "hidden_bias", "weight", "bias", "prototypes", "radii")
# Each block's name and width, in the order of the classifier's inputs.
Layout = tuple[tuple[str, int], ...]

# Every choice of signals, from none to all, and how each choice's log-odds enter each signal's Shapley value.
_CHOICES = (np.arange(1 << len(SIGNALS))[:, None] >> np.arange(len(SIGNALS)) & 1).astype(np.float32)
_SHAPLEY = (2 * _CHOICES - 1) / np.array(
    [[len(SIGNALS) * comb(len(SIGNALS) - 1, int(choice.sum() - own)) for own in choice] for choice in _CHOICES]
)


@dataclass(frozen=True)
class Calibration:
    """From the classifier's logit to honest log-odds, and where the verdicts begin."""

    slope: float
    offset: float
    # Logits beyond this size count for less and less: on new sources, the extreme ones are not that sure.
    trusted_logit: float
    # With this many onsets of new material, the log-odds are half of what a long piece would get.
    half_trusted_material: float
    generated_below: float
    human_above: float
    # Music further than this from every prototype is unlike anything in training.
    familiar_within: float

    def log_odds(self, logit: np.ndarray, material: np.ndarray | int) -> np.ndarray:
        tempered = self.trusted_logit * np.arcsinh(logit / self.trusted_logit)
        return (self.slope * tempered + self.offset) / (1 + (self.half_trusted_material / material) ** 2)

    def p_human(self, logit: np.ndarray, material: np.ndarray | int) -> np.ndarray:
        return (1 + np.tanh(self.log_odds(logit, material) / 2)) / 2


# The logit as it is, and never a verdict.
UNCALIBRATED = Calibration(1, 0, 1e9, 0, generated_below=0, human_above=1, familiar_within=1e9)


@dataclass(frozen=True)
class Scale:
    """Maps each feature to its rank among the training pieces, from -1.7 to 1.7, by straight lines between knots."""

    knots: np.ndarray  # (knots, features)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        rank = np.zeros(features.shape, np.float32)
        # Where many pieces share a value, the step up from it must not be a cliff.
        least = 0.02 * (self.knots[-1] - self.knots[0]) + 1e-4
        for low, high in itertools.pairwise(self.knots):
            rank += np.clip((features - low) / np.maximum(high - low, least), 0, 1)
        return 3.4 * (rank / (len(self.knots) - 1) - 0.5)


def signal_columns(layout: Layout) -> np.ndarray:
    """(signals, features): 1 where the feature belongs to the signal."""
    own = np.repeat([SIGNALS.index(SIGNAL_OF[name]) for name, _ in layout], [width for _, width in layout])
    return (own == np.arange(len(SIGNALS))[:, None]).astype(np.float32)


@dataclass(frozen=True)
class Classifier:
    """Logistic regressions on the features and a hidden layer, and a gate that blends them.

    One is for any generator and the others for known ones; in a checkpoint of format 1 there is one for each style.
    The paper's recipe has one regression and no hidden units.
    """

    layout: Layout
    knots: np.ndarray
    hidden: np.ndarray  # (features, units)
    hidden_bias: np.ndarray
    weight: np.ndarray  # (features + units, 2 * regressions): the regressions, then the gate
    bias: np.ndarray
    prototypes: np.ndarray  # (prototypes, features)
    radii: np.ndarray  # how far the training pieces lie from each
    calibration: Calibration

    @classmethod
    def load(cls, config: dict[str, Any], tensors: dict[str, np.ndarray]) -> Classifier:
        layout = tuple((name, width) for name, width in config["features"])
        own = {name: tensors[PREFIX + name] for name in _TENSORS}
        if signal_columns(layout).shape[1] != own["knots"].shape[1]:
            raise ValueError("its list of features does not match its classifier")
        return cls(layout, **own, calibration=Calibration(**config["calibration"]))

    def tensors(self) -> dict[str, np.ndarray]:
        return {PREFIX + name: getattr(self, name).astype(np.float32) for name in _TENSORS}

    @cached_property
    def _columns(self) -> np.ndarray:
        return signal_columns(self.layout)

    @cached_property
    def _has_signals(self) -> bool:
        return bool(self._columns.any(1).all())

    @cached_property
    def _first_layer(self) -> np.ndarray:
        """To the hidden units, and straight to the outputs."""
        return np.hstack([self.hidden, self.weight[: len(self.hidden)]])

    def _logit(self, projected: np.ndarray) -> np.ndarray:
        count = len(self.hidden_bias)
        units = np.maximum(projected[..., :count] + self.hidden_bias, 0)
        logits, gate = np.split(projected[..., count:] + units @ self.weight[len(self.hidden) :] + self.bias, 2, -1)
        gate = np.exp(gate - gate.max(-1, keepdims=True))
        return (logits * gate).sum(-1) / gate.sum(-1)

    def _distance(self, scaled: np.ndarray) -> np.ndarray:
        squares = (scaled**2).sum(-1, keepdims=True) + (self.prototypes**2).sum(1) - 2 * scaled @ self.prototypes.T
        return (np.sqrt(np.abs(squares)) / self.radii).min(-1)

    def read(self, scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The logit, and the distance to the nearest prototype, counted in its radii."""
        return self._logit(scaled @ self._first_layer), self._distance(scaled)

    def judge(self, evidence: Evidence | None, summary: Summary | None) -> Authorship:
        if evidence is None or summary is None:
            return Authorship(None, "uncertain", "too_little_music", 0)
        blocks, calibration = evidence.measures | summary, self.calibration
        scaled = Scale(self.knots)(np.concatenate([blocks[name] for name, _ in self.layout]))
        # A signal that is left out has its features at their middle rank, as it at times had in training.
        logits = self._logit(_CHOICES @ (self._columns * scaled @ self._first_layer))
        p_human = round(float(calibration.p_human(logits[-1], evidence.material)), 4)
        # With no signal at all the odds are even, so the shares add up to the whole.
        shares = calibration.log_odds(logits[1:], evidence.material) @ _SHAPLEY[1:]
        ranked = sorted(zip(SIGNALS, shares.tolist(), strict=True), key=lambda pair: -abs(pair[1]))
        # Adding zero turns -0.0 into 0.0. The paper's model has no such groups of features.
        signals = tuple(Signal(name, round(share, 3) + 0.0) for name, share in ranked) if self._has_signals else None
        if self._distance(scaled) > calibration.familiar_within:
            return Authorship(p_human, "uncertain", "unfamiliar_music", evidence.notes, signals)
        if p_human > calibration.human_above:
            return Authorship(p_human, "likely_human", None, evidence.notes, signals)
        if p_human < calibration.generated_below:
            return Authorship(p_human, "likely_generated", None, evidence.notes, signals)
        return Authorship(p_human, "uncertain", "weak_evidence", evidence.notes, signals)
