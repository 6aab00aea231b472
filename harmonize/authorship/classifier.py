"""From a piece's features to a calibrated score and a verdict. NumPy only."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from harmonize.analysis import Authorship
from harmonize.authorship.evidence import Evidence

PREFIX = "classifier."


@dataclass(frozen=True)
class Calibration:
    """A logistic curve from `floor` to `ceiling`, and where on it the verdicts begin."""

    slope: float = 1.0
    offset: float = 0.0
    floor: float = 0.0
    ceiling: float = 1.0
    generated_below: float = 0.0
    human_above: float = 1.0
    # Music further than this from every prototype is unlike anything in training.
    familiar_within: float = 1e9

    def p_human(self, logit: np.ndarray) -> np.ndarray:
        return self.floor + (self.ceiling - self.floor) * (1 + np.tanh((self.slope * logit + self.offset) / 2)) / 2


@dataclass(frozen=True)
class Scale:
    """Maps each feature to its rank among the training pieces, from -1.7 to 1.7, by straight lines between knots."""

    knots: np.ndarray  # (knots, features)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        rank = np.zeros(features.shape, np.float32)
        for low, high in zip(self.knots, self.knots[1:], strict=False):
            rank += np.clip((features - low) / (high - low + 1e-6), 0, 1)
        return 3.4 * (rank / (len(self.knots) - 1) - 0.5)


@dataclass(frozen=True)
class Classifier:
    """Logistic regression on the features and on a hidden layer, which the paper's recipe leaves empty."""

    knots: np.ndarray
    hidden: np.ndarray  # (features, units)
    hidden_bias: np.ndarray
    weight: np.ndarray  # over the features, then the units
    bias: np.ndarray
    prototypes: np.ndarray  # (prototypes, features)
    calibration: Calibration = Calibration()

    @classmethod
    def load(cls, config: dict[str, Any], tensors: dict[str, np.ndarray]) -> "Classifier":
        own = {name.removeprefix(PREFIX): tensor for name, tensor in tensors.items() if name.startswith(PREFIX)}
        return cls(**own, calibration=Calibration(**config["calibration"]))

    def tensors(self) -> dict[str, np.ndarray]:
        return {PREFIX + name: value.astype(np.float32) for name, value in vars(self).items() if name != "calibration"}

    def read(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The logit, and the root-mean-square distance to the nearest prototype."""
        scaled = Scale(self.knots)(features)
        units = np.maximum(scaled @ self.hidden + self.hidden_bias, 0)
        squares = (scaled**2).sum(-1) + ((self.prototypes**2).sum(1) - 2 * scaled @ self.prototypes.T).min(-1)
        return np.concatenate([scaled, units], -1) @ self.weight + self.bias[0], np.sqrt(
            np.abs(squares) / scaled.shape[-1]
        )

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
