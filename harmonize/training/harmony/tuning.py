"""The choice of decoding costs and calibration, on validation pieces."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from harmonize.evaluation.harmony_metrics import Comparison
from harmonize.findings import Findings
from harmonize.harmony.confidence import CUE_SLOPES, cues, is_rich, log_odds
from harmonize.harmony.settings import Decoding
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.training.harmony.augmenting import top_line
from harmonize.training.harmony.validation import Validation

# Costs that trade against each other are tried together.
_COSTS: tuple[dict[str, Any], ...] = (
    {"change_weight": (0.1, 0.25, 0.5), "chord_switch": (0.25, 1.0)},
    {"key_switch": (0.2, 0.6, 2.0), "key_steadiness": (1.0, 1.5)},
    {"fit_weight": (0.4, 0.6, 0.8)},
    {"extension_chance": (0.2, 0.25, 0.3, 0.4)},
)
# What each style is judged by, since its labels say little else; any other by the default.
_WEIGHTS: dict[str, dict[str, float]] = {
    "rock": {"chord": 1, "tonic": 0.5},
    "karaoke": {"chord": 1, "tones": 0.5, "extended": 0.25},
    "jazz": {"thirds": 1},
    "charts": {"tones": 0.5, "extended": 0.1, "tonic": 0.2},
}
_DEFAULT_WEIGHTS: dict[str, float] = {"roman": 2, "key": 0.5, "chord": 1, "tones": 0.15}
_MELODY_OFFSETS = (0.0, -0.3, -0.6, -0.9, -1.2, -1.5)
_STEADY_CHANGE_RATIO = 0.1
# With fewer, a term for the whole piece would only learn how well each of them happened to go.
_LEAST_PIECES = 20


def usual_decoding(chord_fit: np.ndarray) -> Decoding:
    """Near enough to any tuned one to judge a network by."""
    return Decoding(
        change_weight=0.25,
        key_switch=0.6,
        key_steadiness=1.5,
        fit_weight=0.6,
        chord_fit=chord_fit,
        extension_chance=0.3,
    )


def tune(validation: Validation, start: Decoding) -> Decoding:
    scores, best = validation.scores(), start
    for costs in _COSTS:
        options = [replace(best, **dict(zip(costs, values, strict=True))) for values in product(*costs.values())]
        best = max(options, key=lambda option: merit(validation.compare(validation.findings(scores, option))))
    findings = validation.findings(scores, best)
    best = replace(best, **_chord_curve(validation, findings), **_key_curve(validation, findings))

    lines = [
        replace(piece, style="melody", song=replace(piece.song, notes=top_line(piece.song.notes)))
        for piece in validation.pieces[::3]
    ]
    melodies = Validation(validation.model, lines)
    scores = melodies.scores()
    options = [replace(best, melody_offset=offset) for offset in _MELODY_OFFSETS]
    return min(
        options, key=lambda option: melodies.compare(melodies.findings(scores, option))["melody"].calibration_error()
    )


def merit(comparisons: dict[str, Comparison]) -> float:
    total = 0.0
    for style, compared in comparisons.items():
        found = compared.figures()
        total += sum(weight * (found[name] or 0) for name, weight in _WEIGHTS.get(style, _DEFAULT_WEIGHTS).items())
        total -= 20 * max(abs(found["change_ratio"] - 1) - _STEADY_CHANGE_RATIO, 0)
    return total


def _chord_curve(validation: Validation, findings: list[Findings]) -> dict[str, Any]:
    """Platt scaling with terms for the piece, each style weighing the same. The findings' confidences are still raw."""
    of_piece = np.array(
        [
            cues(
                np.array([chord.confidence for chord in found.chords]),
                np.array([chord.end - chord.start for chord in found.chords]),
                frames,
            )[0, 1:]
            for found, frames in zip(findings, validation.frames, strict=True)
        ]
    )
    of_piece *= np.count_nonzero(of_piece, axis=0) >= _LEAST_PIECES
    rows, right, weight = [], [], []
    for style, compared in validation.compare(findings).items():
        answered = compared.guess["root"] != UNKNOWN
        shared = of_piece[[piece.style == style for piece in validation.pieces]][compared.piece[answered]]
        guess = compared.guess[answered]
        rows.append(np.column_stack([log_odds(guess["confidence"]), shared, is_rich(np.bitwise_count(guess["tones"]))]))
        right.append(compared.chord_right[answered])
        weight.append(1000 * compared.seconds[answered] / compared.seconds.sum())
    names = (*CUE_SLOPES, "rich_chord_offset", "confidence_offset")
    return _fitted(names, *map(np.concatenate, (rows, right, weight)))


def _key_curve(validation: Validation, findings: list[Findings]) -> dict[str, Any]:
    """A home key is right if it is the one that the labels make home."""
    known = [
        (found.key_confidence, found.key.index == home)
        for found, home in zip(findings, validation.home_keys, strict=True)
        if found.key and home != UNKNOWN
    ]
    if len(known) < _LEAST_PIECES:
        return {}
    raw, right = np.array(known).T
    lead = np.log((raw + 1e-4) / (1 - raw + 1e-4))
    return _fitted(("key_confidence_slope", "key_confidence_offset"), lead[:, None], right, np.ones(len(right)))


def _fitted(names: tuple[str, ...], rows: np.ndarray, right: np.ndarray, weight: np.ndarray) -> dict[str, Any]:
    if len(set(right)) < 2:
        return {}
    curve = LogisticRegression().fit(rows, right, weight)
    return dict(zip(names, np.append(curve.coef_, curve.intercept_).round(4).tolist(), strict=True))
