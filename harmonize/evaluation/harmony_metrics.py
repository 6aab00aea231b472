"""Accuracy as the share of labelled time that is right, pooled over pieces."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from harmonize.evaluation.calibration import calibration_error
from harmonize.findings import ChordSpan
from harmonize.harmony.vocabulary import KEY_TONIC, UNKNOWN
from harmonize.music.timeline import Ramp
from harmonize.theory.kinds import INTERVALS, KINDS, POWER, QUALITIES, spelled_tones
from harmonize.theory.pitch import pitch_class

# Times are seconds. `key` is a `Key.index`; `quality` indexes QUALITIES, or is len(QUALITIES) for any other;
# `tones` has a bit for each semitone above the root; the rest are pitch classes.
SPAN = np.dtype(
    [
        ("start", "f8"),
        ("end", "f8"),
        *((name, "i8") for name in ("key", "tonicized", "root", "quality", "bass")),
        ("confidence", "f8"),
        ("tones", "i8"),
        ("tonic", "i8"),
    ]
)
_CHORD_FIELDS = ("root", "quality", "bass")
_NINTH, _MINOR_THIRD, _MAJOR_THIRD, _ELEVENTH, _FIFTH, _THIRTEENTH, _SEVENTHS = (
    *(1 << tone for tone in (2, 3, 4, 5, 7, 9)),
    0b11 << 10,
)


class Pair(NamedTuple):
    truth: np.ndarray  # of SPAN, as is `guess`
    guess: np.ndarray
    home: int = UNKNOWN  # the tonic of the home key that was found


def tone_bits(semitones: Iterable[int]) -> int:
    return sum({1 << tone % 12 for tone in semitones})


@lru_cache(maxsize=1024)
def chord_bits(kind: str, extensions: tuple[str, ...] = ()) -> int:
    """UNKNOWN for a quality that does not say which tones it has."""
    return tone_bits(map(pitch_class, spelled_tones(kind, extensions))) if kind in KINDS else UNKNOWN


def spans_of_chords(chords: tuple[ChordSpan, ...], seconds: Ramp) -> np.ndarray:
    rows = [
        (
            *(start, end, key.index, local.pitch_class, chord.root, QUALITIES.index(chord.quality), chord.bass),
            *(confidence, chord_bits(chord.quality, chord.extensions), key.pitch_class),
        )
        for start, end, (chord, key, local, *_), confidence, _ in chords
    ]
    spans = np.array(rows, SPAN)
    spans["start"], spans["end"] = seconds(spans["start"]), seconds(spans["end"])
    return spans


def _essential(tones: np.ndarray) -> np.ndarray:
    """Without the tones that players leave out at will: the fifth, and a ninth under an eleventh or thirteenth."""
    has_third = tones & (_MINOR_THIRD | _MAJOR_THIRD) > 0
    is_tall = (tones & _SEVENTHS > 0) & ((tones & _THIRTEENTH > 0) | (has_third & (tones & _ELEVENTH > 0)))
    return tones & ~(_FIFTH | _NINTH * is_tall)


def _has_minor_third(tones: np.ndarray) -> np.ndarray:
    return tones & (_MINOR_THIRD | _MAJOR_THIRD) == _MINOR_THIRD


def longest_tonic(truth: np.ndarray) -> int:
    known = truth[truth["tonic"] != UNKNOWN]
    return int(np.bincount(known["tonic"], known["end"] - known["start"]).argmax()) if len(known) else UNKNOWN


class Comparison:
    """Truths and predictions, cut at every boundary of either."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        truths, guesses, lengths, self.homes_right = [], [], [], []
        for truth, predicted, home in pairs:
            edges = np.unique(np.concatenate([truth["start"], truth["end"], predicted["start"], predicted["end"]]))
            middles = (edges[:-1] + edges[1:]) / 2
            expected, labelled = _at(truth, middles)
            truths.append(expected[labelled])
            guesses.append(_at(predicted, middles)[0][labelled])
            lengths.append(np.diff(edges)[labelled])
            if (tonic := longest_tonic(truth)) != UNKNOWN:
                self.homes_right.append(tonic == home)
        self.files = len(lengths)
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
        """Weighted by time."""
        seconds = self.seconds * (self.guess["root"] != UNKNOWN)
        return calibration_error(self.guess["confidence"], self.chord_right, seconds)

    def figures(self) -> dict[str, Any]:
        truth, guess = self.truth, self.guess
        has_key, has_tones = truth["key"] != UNKNOWN, truth["tones"] != UNKNOWN
        has_numeral = has_key & (truth["tonicized"] != UNKNOWN)
        roman_right = self.chord_right & self._agree("key", "tonicized")
        root_right = self._agree("root") & (guess["tones"] != UNKNOWN)
        tones_right = root_right & (_essential(truth["tones"]) == _essential(guess["tones"]))
        thirds_right = root_right & (_has_minor_third(truth["tones"]) == _has_minor_third(guess["tones"]))
        basic = _essential(np.array([tone_bits(INTERVALS[name]) for name in QUALITIES[:-1] if name != POWER]))
        qualities = {name: self._percent(self.chord_right, truth["quality"] == n) for n, name in enumerate(QUALITIES)}
        return {
            "files": self.files,
            "key": self._percent(self._agree("key"), has_key),
            "chord": self._percent(self.chord_right),
            "roman": self._percent(roman_right, has_numeral),
            "applied": self._percent(roman_right, has_numeral & (truth["tonicized"] != KEY_TONIC[truth["key"]])),
            "tonic": self._percent(self._agree("tonic"), truth["tonic"] != UNKNOWN),
            "home": round(100 * float(np.mean(self.homes_right)), 2) if self.homes_right else None,
            "thirds": self._percent(thirds_right, has_tones),
            "tones": self._percent(tones_right, has_tones),
            "extended": self._percent(tones_right, has_tones & ~np.isin(_essential(truth["tones"]), basic)),
            "change_ratio": round(self._changes(guess) / max(self._changes(truth), 1), 3),
            "calibration_error": self.calibration_error(),
            "by_quality": {name: percent for name, percent in qualities.items() if percent is not None},
        }


def _at(spans: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nothing = np.full(1, UNKNOWN, SPAN)
    padded = np.concatenate([spans, nothing])
    row = np.searchsorted(spans["start"], times, side="right") - 1
    inside = (row >= 0) & (times < padded["end"][row])
    return padded.take(np.where(inside, row, -1)), inside
