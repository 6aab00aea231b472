"""Accuracy as the share of labelled time that is right, pooled over pieces."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from harmonize.findings import ChordSpan
from harmonize.harmony.vocabulary import CHORDS, KEY_TONIC, UNKNOWN
from harmonize.music.timeline import Ramp
from harmonize.theory.kinds import QUALITIES

# Times are seconds; `quality` indexes QUALITIES, or is len(QUALITIES) for any other; the rest are pitch classes.
SPAN = np.dtype(
    [
        ("start", "f8"),
        ("end", "f8"),
        *((name, "i8") for name in ("key", "tonicized", "root", "quality", "bass")),
        ("confidence", "f8"),
    ]
)
_CHORD_FIELDS = ("root", "quality", "bass")
_CHORD_TABLE = np.array(
    [
        *((chord.root, QUALITIES.index(chord.quality), chord.bass) for chord in CHORDS),
        (UNKNOWN, len(QUALITIES), UNKNOWN),
    ]
)
_CALIBRATION_BINS = 10


def spans_of(classes: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Labels or segments, which hold class numbers, as spans."""
    spans = np.zeros(len(classes), SPAN)
    spans["start"], spans["end"], spans["key"], spans["tonicized"] = start, end, classes["key"], classes["tonicized"]
    spans["root"], spans["quality"], spans["bass"] = _CHORD_TABLE[classes["chord"]].T
    return spans


def spans_of_chords(chords: tuple[ChordSpan, ...], seconds: Ramp) -> np.ndarray:
    rows = [
        (start, end, key.index, local.pitch_class, chord.root, QUALITIES.index(chord.quality), chord.bass, confidence)
        for start, end, (chord, key, local, *_), confidence, _ in chords
    ]
    spans = np.array(rows, SPAN)
    spans["start"], spans["end"] = seconds(spans["start"]), seconds(spans["end"])
    return spans


class Comparison:
    """Pairs of (truth, prediction), cut at every boundary of either."""

    def __init__(self, pairs: Iterable[tuple[np.ndarray, np.ndarray]]) -> None:
        truths, guesses, lengths = [], [], []
        self.files = 0
        for truth, predicted in pairs:
            self.files += 1
            edges = np.unique(np.concatenate([truth["start"], truth["end"], predicted["start"], predicted["end"]]))
            middles = (edges[:-1] + edges[1:]) / 2
            expected, labelled = _at(truth, middles)
            truths.append(expected[labelled])
            guesses.append(_at(predicted, middles)[0][labelled])
            lengths.append(np.diff(edges)[labelled])
        self.truth, self.guess, self.seconds = map(np.concatenate, (truths, guesses, lengths))
        self.piece = np.repeat(np.arange(self.files), [len(seconds) for seconds in lengths])
        self.chord_right = self._agree(*_CHORD_FIELDS) & (self.guess["root"] != UNKNOWN)

    def _agree(self, *fields: str) -> np.ndarray:
        return np.logical_and.reduce([self.truth[name] == self.guess[name] for name in fields])

    def _percent(self, right: np.ndarray, among: np.ndarray | bool = True) -> float | None:
        total = (self.seconds * among).sum()
        return round(float(100 * (self.seconds * (right & among)).sum() / total), 2) if total else None

    def _changes(self, spans: np.ndarray) -> int:
        changed = np.logical_or.reduce([spans[name] != np.roll(spans[name], 1) for name in _CHORD_FIELDS])
        changed &= np.diff(self.piece, prepend=-1) == 0
        return int((changed & (spans["root"] != UNKNOWN)).sum())

    def calibration_error(self) -> float:
        """Expected calibration error over ten equal bins, weighted by time."""
        seconds = self.seconds * (self.guess["root"] != UNKNOWN)
        bins = np.clip(self.guess["confidence"] * _CALIBRATION_BINS, 0, _CALIBRATION_BINS - 1).astype(int)
        gaps = np.bincount(bins, seconds * (self.guess["confidence"] - self.chord_right))
        return round(float(np.abs(gaps).sum() / max(seconds.sum(), 1e-9)), 4)

    def figures(self) -> dict[str, Any]:
        truth = self.truth
        has_key = truth["key"] != UNKNOWN
        has_numeral = has_key & (truth["tonicized"] != UNKNOWN)
        roman_right = self.chord_right & self._agree("key", "tonicized")
        qualities = {name: self._percent(self.chord_right, truth["quality"] == n) for n, name in enumerate(QUALITIES)}
        return {
            "files": self.files,
            "key": self._percent(self._agree("key"), has_key),
            "chord": self._percent(self.chord_right),
            "roman": self._percent(roman_right, has_numeral),
            "applied": self._percent(roman_right, has_numeral & (truth["tonicized"] != KEY_TONIC[truth["key"]])),
            "change_ratio": round(self._changes(self.guess) / max(self._changes(truth), 1), 3),
            "calibration_error": self.calibration_error(),
            "by_quality": {name: percent for name, percent in qualities.items() if percent is not None},
        }


def _at(spans: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nothing = np.full(1, UNKNOWN, SPAN)
    padded = np.concatenate([spans, nothing])
    row = np.searchsorted(spans["start"], times, side="right") - 1
    inside = (row >= 0) & (times < padded["end"][row])
    return padded.take(np.where(inside, row, -1)), inside
