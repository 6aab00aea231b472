"""From a piece's features to a calibrated score and a verdict. NumPy only."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from harmonize.authorship.evidence import Evidence
from harmonize.results import Authorship

PREFIX = "classifier."


@dataclass(frozen=True)
class Calibration:
    """A logistic curve, and where on it the verdicts begin."""

    slope: float = 1.0
    offset: float = 0.0
    # Logits beyond this size count for less and less: on new sources, the extreme ones are not that sure.
    trusted_logit: float = 1e9
    generated_below: float = 0.0
    human_above: float = 1.0
    # Music further than this from every prototype is unlike anything in training.
    familiar_within: float = 1e9

    def p_human(self, logit: np.ndarray) -> np.ndarray:
        tempered = self.trusted_logit * np.arcsinh(logit / self.trusted_logit)
        return (1 + np.tanh((self.slope * tempered + self.offset) / 2)) / 2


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


@dataclass(frozen=True)
class Classifier:
    """Logistic regressions, one for each style, on the features and a hidden layer; a gate blends them.

    The paper's recipe has a single regression and no hidden units.
    """

    knots: np.ndarray
    hidden: np.ndarray  # (features, units)
    hidden_bias: np.ndarray
    weight: np.ndarray  # (features + units, 2 * styles): the regressions, then the gate
    bias: np.ndarray
    prototypes: np.ndarray  # (prototypes, features)
    radii: np.ndarray  # how far the training pieces lie from each
    calibration: Calibration = Calibration()

    @classmethod
    def load(cls, config: dict[str, Any], tensors: dict[str, np.ndarray]) -> "Classifier":
        own = {name.removeprefix(PREFIX): tensor for name, tensor in tensors.items() if name.startswith(PREFIX)}
        return cls(**own, calibration=Calibration(*(config["calibration"][name] for name in vars(Calibration()))))

    def tensors(self) -> dict[str, np.ndarray]:
        return {PREFIX + name: value.astype(np.float32) for name, value in vars(self).items() if name != "calibration"}

    def read(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The logit, and the distance to the nearest prototype, counted in its radii."""
        scaled = Scale(self.knots)(features)
        units = np.maximum(scaled @ self.hidden + self.hidden_bias, 0)
        squares = (scaled**2).sum(-1, keepdims=True) + (self.prototypes**2).sum(1) - 2 * scaled @ self.prototypes.T
        logits, gate = np.split(np.concatenate([scaled, units], -1) @ self.weight + self.bias, 2, -1)
        gate = np.exp(gate - gate.max(-1, keepdims=True))
        return (logits * gate).sum(-1) / gate.sum(-1), (np.sqrt(np.abs(squares)) / self.radii).min(-1)

    def judge(self, evidence: Evidence | None, summary: np.ndarray | None) -> Authorship:
        """`summary` is the mLSTM's."""
        if evidence is None or summary is None:
            return Authorship(None, "uncertain", "too_little_music", 0)
        logit, distance = self.read(np.concatenate([evidence.structure, summary]))
        calibration = self.calibration
        p_human = round(float(calibration.p_human(logit)), 4)
        if distance > calibration.familiar_within:
            return Authorship(p_human, "uncertain", "unfamiliar_music", evidence.notes)
        if p_human > calibration.human_above:
            return Authorship(p_human, "likely_human", None, evidence.notes)
        if p_human < calibration.generated_below:
            return Authorship(p_human, "likely_generated", None, evidence.notes)
        return Authorship(p_human, "uncertain", "weak_evidence", evidence.notes)
