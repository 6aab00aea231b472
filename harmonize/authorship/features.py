"""The named blocks of features. A checkpoint lists those that it reads, and their widths.

A block never changes once a checkpoint has used it: a better measure gets a new name.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from harmonize.authorship import craft, habits, structure
from harmonize.authorship.returns import returns

SIGNALS = ("repetition", "form", "rhythm", "melody", "harmony", "surprise")


class _Piece:
    """What several blocks share, made once."""

    def __init__(self, line: np.ndarray, tokens: np.ndarray) -> None:
        self.line, self.tokens = line, tokens
        self.opening = structure.opening(line)
        self.onsets = structure.Onsets(self.opening)
        self.voices = habits.Voices(self.opening)

    @cached_property
    def repeated_grams(self) -> tuple[np.ndarray, np.ndarray]:
        return structure.repeated_grams(self.onsets)


_MEASURED: dict[str, tuple[str, Callable[[_Piece], np.ndarray]]] = {
    "near_repeats": ("repetition", lambda piece: piece.repeated_grams[0]),
    "lags": ("repetition", lambda piece: structure.lag_similarity(piece.opening, piece.onsets)),
    "copying": ("repetition", lambda piece: habits.copying(piece.tokens)),
    "voice_repeats": ("repetition", lambda piece: habits.voice_repeats(piece.voices)),
    "far_repeats": ("form", lambda piece: piece.repeated_grams[1]),
    "bar_likeness": ("form", lambda piece: structure.bar_likeness(piece.opening)),
    "unfolding": ("form", lambda piece: habits.unfolding(piece.tokens, piece.line)),
    "rhythm": ("rhythm", lambda piece: structure.rhythm(piece.onsets)),
    "bar_variety": ("rhythm", lambda piece: habits.bar_variety(piece.voices)),
    "melody": ("melody", lambda piece: structure.melody(piece.onsets)),
    "tune_shape": ("melody", lambda piece: habits.tune_shape(piece.voices)),
    "harmony": ("harmony", lambda piece: structure.harmony(piece.opening, piece.onsets)),
    "voice_fit": ("harmony", lambda piece: habits.voice_fit(piece.voices)),
    "returns": ("repetition", lambda piece: returns(piece.opening)),
    "tune_returns": ("repetition", lambda piece: returns(piece.voices.tune)),
    "strays": ("melody", lambda piece: craft.strays(piece.opening, piece.onsets)),
    "part_writing": ("harmony", lambda piece: craft.part_writing(piece.opening, piece.onsets)),
    "progression": ("harmony", lambda piece: craft.progression(piece.opening)),
    "close": ("form", lambda piece: craft.close(piece.line)),
}
# `inference.summarise` gives these.
_FROM_NETWORK = {
    "surprise": "surprise",
    "surprise_by_context": "surprise",
    "mean_state": "surprise",
    "last_cell": "surprise",
    "gap_excess": "rhythm",
    "leap_excess": "melody",
    "degree_excess": "harmony",
}
_RECALLED = ("copying", "unfolding", "surprise_by_context", "gap_excess", "leap_excess", "degree_excess")
SIGNAL_OF = {name: signal for name, (signal, _) in _MEASURED.items()} | _FROM_NETWORK


def features_of(language: str) -> tuple[str, ...]:
    """The blocks that a model with these tokens can have."""
    if language == "paper":
        return ("last_cell",)
    return tuple(name for name in SIGNAL_OF if name != "last_cell" and (language == "recall" or name not in _RECALLED))


def measure(line: np.ndarray, tokens: np.ndarray, names: Iterable[str]) -> dict[str, np.ndarray]:
    """Those of the named blocks that need no network."""
    piece = _Piece(line, tokens)
    return {name: _MEASURED[name][1](piece).astype(np.float32) for name in names if name in _MEASURED}
