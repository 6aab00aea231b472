"""The ways in which the classifier is shown each piece."""

import numpy as np
from numpy.random import Generator

from harmonize.authorship.evidence import FEWEST_ONSETS
from harmonize.authorship.line import make_line, onset_count, read_line
from harmonize.music.song import Song

WHOLE, EXCERPT, PLAYED = VIEWS = range(3)
VIEW_WEIGHTS = np.array([0.55, 0.25, 0.2])
_EXCERPT_BARS = (4, 48)
_HALF_TIME = 0.15
# The standard deviation of a player's onsets, in sixteenths.
_SCATTER = (0.06, 0.17)
_OFF_GRID, _STRETCH, _RUBATO = 0.5, (0.75, 1.6), 0.08


def views(song: Song, rng: Generator) -> list[np.ndarray]:
    """Lines in the order of VIEWS; a change that leaves too little to judge gives the whole line again."""
    whole = read_line(song)
    lines = [whole, _excerpt(whole, rng), _played(song, rng)]
    return [line if onset_count(line) >= FEWEST_ONSETS else whole for line in lines]


def _log_uniform(bounds: tuple[float, float], rng: Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(bounds))))


def _excerpt(line: np.ndarray, rng: Generator) -> np.ndarray:
    """Some bars, at times written in notes twice as long."""
    length = 16 * round(_log_uniform(_EXCERPT_BARS, rng))
    first = 16 * rng.integers(max(line["step"][-1] - length, 0) // 16 + 1) * (rng.random() < 0.6)
    part = line[(line["step"] >= first) & (line["step"] < first + length)]
    return make_line(part["step"] * (1 + (rng.random() < _HALF_TIME)), part["pitch"])


def _played(song: Song, rng: Generator) -> np.ndarray:
    """To a click, or freely. In the corpus most band music off the grid is generated, and that must not count."""
    times = 4 * song.timeline.quarters(song.notes["start"] - song.notes["start"][0])
    if rng.random() < _OFF_GRID:
        period = rng.uniform(4, 20)
        times = _log_uniform(_STRETCH, rng) * (times + rng.uniform(0, _RUBATO) * period * np.sin(times / period))
    return make_line(np.rint(times + rng.normal(0, rng.uniform(*_SCATTER), len(times))), song.notes["pitch"])
