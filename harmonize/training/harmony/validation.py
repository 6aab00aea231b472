"""Validation through the product's own labelling, and the choice of its costs and calibration."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from harmonize.evaluation.harmony_metrics import SPAN, Comparison, Pair, spans_of_chords
from harmonize.findings import Findings
from harmonize.harmony.confidence import crowding, log_odds
from harmonize.harmony.decoding import HarmonyScores
from harmonize.harmony.frames import frame_song
from harmonize.harmony.inference import score_harmony
from harmonize.harmony.model import HarmonyTransformer
from harmonize.harmony.settings import Decoding
from harmonize.harmony.task import HarmonyTask
from harmonize.harmony.vocabulary import CHORDS, UNKNOWN
from harmonize.music.pulse import file_pulse
from harmonize.music.timeline import Ramp
from harmonize.theory.kinds import QUALITIES
from harmonize.training.harmony.arranging import top_line
from harmonize.training.harmony.pieces import Piece

# Costs that trade against each other are tried together.
_COSTS: tuple[dict[str, Any], ...] = (
    {"change_weight": (0.25, 0.5, 1.0, 2.0), "chord_switch": (0.0, 0.5, 1.0, 2.0)},
    {"key_switch": (0.5, 1.0, 2.0, 4.0, 8.0, 20.0), "key_steadiness": (0.0, 1.0, 1.5)},
    {"fit_weight": (0.0, 0.25, 0.4, 0.6)},
)
_MELODY_OFFSETS = (0.0, -0.3, -0.6, -0.9, -1.2, -1.5)
_STEADY_CHANGE_RATIO = 0.1
_LEAST_CROWDED_PIECES = 20


class Validation:
    def __init__(self, model: HarmonyTransformer, pieces: list[Piece]) -> None:
        self.model, self.pieces = model, pieces
        self.frames = [frame_song(piece.song, model.settings.features) for piece in pieces]

    def _scores(self) -> list[HarmonyScores]:
        return score_harmony(self.model, [frames.inputs for frames in self.frames], batch_size=8)

    def _compare(self, scores: list[HarmonyScores], decoding: Decoding) -> dict[str, Comparison]:
        pairs: dict[str, list[Pair]] = {}
        for piece, frames, piece_scores in zip(self.pieces, self.frames, scores, strict=True):
            song, seconds = piece.song, piece.song.timeline.seconds
            found = HarmonyTask(self.model.settings, decoding).finish(
                Findings(file_pulse(song)), song, frames, piece_scores
            )
            predicted = spans_of_chords(found.chords, seconds)
            labels = piece.labels[piece.labels["chord"] != UNKNOWN]
            pairs.setdefault(piece.style, []).append(Pair(_spans_of(labels, seconds), predicted))
        return {style: Comparison(found) for style, found in pairs.items()}

    def headline(self) -> dict[str, float]:
        figures = {style: compared.figures() for style, compared in self._compare(self._scores(), Decoding()).items()}
        return {
            f"{style}_{name}": found[name]
            for style, found in figures.items()
            for name in ("roman", "key", "chord")
            if found[name] is not None
        }

    def tune(self, chord_fit: np.ndarray) -> tuple[Decoding, dict[str, Any]]:
        """The best decoding, and the figures that it gives."""
        scores, best = self._scores(), Decoding(chord_fit=chord_fit)
        for costs in _COSTS:
            options = [replace(best, **dict(zip(costs, values, strict=True))) for values in product(*costs.values())]
            best = max(options, key=lambda option: _merit(self._compare(scores, option)))
        best = self._calibrate(scores, best)
        lines = [replace(piece, song=replace(piece.song, notes=top_line(piece.song.notes))) for piece in self.pieces]
        melodies = Validation(self.model, [replace(piece, style="melody") for piece in lines])
        melody_scores = melodies._scores()
        options = [replace(best, melody_offset=offset) for offset in _MELODY_OFFSETS]
        best = min(options, key=lambda option: melodies._compare(melody_scores, option)["melody"].calibration_error())
        return best, {style: compared.figures() for style, compared in self._compare(scores, best).items()}

    def _calibrate(self, scores: list[HarmonyScores], decoding: Decoding) -> Decoding:
        """Platt scaling with a term for crowding, each style weighing the same."""
        cues, right, weight = [], [], []
        crowdings = np.array([crowding(frames.sounding) for frames in self.frames])
        # With few crowded pieces, the term would only learn how well each of them happened to go.
        crowdings *= np.count_nonzero(crowdings) >= _LEAST_CROWDED_PIECES
        for style, compared in self._compare(scores, decoding).items():
            answered = compared.guess["root"] != UNKNOWN
            crowded = crowdings[[piece.style == style for piece in self.pieces]][compared.piece[answered]]
            cues.append(np.column_stack([log_odds(compared.guess["confidence"][answered]), crowded]))
            right.append(compared.chord_right[answered])
            weight.append(1000 * compared.seconds[answered] / compared.seconds.sum())
        if len(set(np.concatenate(right))) < 2:
            return decoding
        curve = LogisticRegression().fit(np.concatenate(cues), np.concatenate(right), np.concatenate(weight))
        slope, crowding_slope, offset = np.append(curve.coef_, curve.intercept_).round(4).tolist()
        return replace(decoding, confidence_slope=slope, crowding_slope=crowding_slope, confidence_offset=offset)


def _spans_of(labels: np.ndarray, seconds: Ramp) -> np.ndarray:
    spans = np.full(len(labels), UNKNOWN, SPAN)
    spans["start"], spans["end"] = seconds(labels["start"]), seconds(labels["end"])
    spans["key"], spans["tonicized"] = labels["key"], labels["tonicized"]
    chords = [CHORDS[index] for index in labels["chord"].tolist()]
    spans[["root", "quality", "bass"]] = [(chord.root, QUALITIES.index(chord.quality), chord.bass) for chord in chords]
    return spans


def _merit(comparisons: dict[str, Comparison]) -> float:
    merit = 0.0
    for compared in comparisons.values():
        found = compared.figures()
        merit += 2 * (found["roman"] or 0) + 0.5 * (found["key"] or 0) + found["chord"]
        merit -= 20 * max(abs(found["change_ratio"] - 1) - _STEADY_CHANGE_RATIO, 0)
    return merit
