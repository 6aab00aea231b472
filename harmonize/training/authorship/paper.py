"""The paper's method: its word language, the final cell state, and logistic regression."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, f1_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

from harmonize.authorship.classifier import UNCALIBRATED, Classifier, Scale
from harmonize.authorship.evidence import paper_evidence
from harmonize.authorship.inference import summarise
from harmonize.authorship.model import MultiplicativeLSTM
from harmonize.authorship.tokens import paper_tokens
from harmonize.progress import tracked
from harmonize.training.authorship.dataset import Composition

# Speed and semitones: as it is, slower, faster, and a major third down and up.
VARIANTS = ((1.0, 0), (0.8, 0), (1.25, 0), (1.0, -4), (1.0, 4))
_FOLDS, _CHUNK = 10, 16


def variant_tokens(piece: Composition) -> list[np.ndarray]:
    return [paper_tokens(piece.song, speed, semitones) for speed, semitones in VARIANTS]


def fit_paper_classifier(
    model: MultiplicativeLSTM, pieces: list[Composition], seed: int
) -> tuple[Classifier, dict[str, Any]]:
    """It gives scores but no verdicts, since the paper sets no thresholds."""
    found = []
    for first in tracked(range(0, len(pieces), _CHUNK), "Reading cell states"):
        sequences = [tokens for piece in pieces[first : first + _CHUNK] for tokens in variant_tokens(piece)]
        windows = [paper_evidence(tokens, model.settings).windows for tokens in sequences]
        found += [summary["last_cell"] for summary in summarise(model, windows, len(sequences))]
    knots = np.quantile(found, [0.001, 0.999], axis=0).astype(np.float32)
    states, human = Scale(knots)(np.array(found)), np.repeat([piece.human for piece in pieces], len(VARIANTS))

    regression = LogisticRegression(max_iter=3000)
    folds = StratifiedGroupKFold(min(_FOLDS, len(pieces) // 2), shuffle=True, random_state=seed)
    # A piece's variants stay in one fold, or the figure would measure memory.
    predicted = cross_val_predict(regression, states, human, groups=np.arange(len(human)) // len(VARIANTS), cv=folds)
    cells = ("generated_as_generated", "generated_as_human", "human_as_generated", "human_as_human")
    figures = {
        "accuracy": round(float((predicted == human).mean()), 4),
        **{
            f"f1_{name}": round(f1_score(human, predicted, pos_label=side), 4)
            for name, side in (("human", True), ("generated", False))
        },
        **dict(zip(cells, confusion_matrix(human, predicted).ravel().tolist(), strict=True)),
    }
    regression.fit(states, human)
    width = states.shape[1]
    weight, bias = np.pad(regression.coef_.T, ((0, 0), (0, 1))), np.pad(regression.intercept_, (0, 1))
    no_hidden_units, one_prototype = (np.empty((width, 0)), np.empty(0)), (np.zeros((1, width)), np.ones(1))
    classifier = Classifier(
        (("last_cell", width),), knots, *no_hidden_units, weight, bias, *one_prototype, UNCALIBRATED
    )
    return classifier, {"cross-validation": figures}
