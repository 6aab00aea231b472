"""Ticks as seconds, quarter notes, and bars and beats."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from harmonize import limits

_DEFAULT_TEMPO = 500_000
_SLACK = 1e-6


class Meter(NamedTuple):
    tick: int
    numerator: int
    denominator: int


@dataclass(frozen=True)
class Bars:
    """One entry per bar, with times in quarter notes."""

    number: np.ndarray
    start: np.ndarray
    # Where beat 1 is: before `start` in a pickup bar.
    downbeat: np.ndarray
    numerator: np.ndarray
    denominator: np.ndarray

    @property
    def beats(self) -> np.ndarray:
        return np.where((self.numerator % 3 == 0) & (self.numerator > 3), self.numerator // 3, self.numerator)

    @property
    def length(self) -> np.ndarray:
        return 4 * self.numerator / self.denominator

    def index(self, quarters: ArrayLike) -> np.ndarray:
        return np.maximum(np.searchsorted(self.start, np.asarray(quarters) + _SLACK, side="right") - 1, 0)

    def beat(self, quarters: np.ndarray) -> np.ndarray:
        """The meter's beats, counted from 1."""
        bar = self.index(quarters)
        return 1 + (quarters - self.downbeat[bar]) * (self.beats / self.length)[bar]

    def all_beats(self) -> tuple[np.ndarray, np.ndarray]:
        """Every beat in quarter notes, and its place in its bar from 0. A bar that is cut short has fewer."""
        beats = self.beats
        bar = np.repeat(np.arange(len(beats)), beats)
        place = np.arange(len(bar)) - (np.cumsum(beats) - beats)[bar]
        quarters = self.downbeat[bar] + place * (self.length / beats)[bar]
        inside = (self.index(quarters) == bar) & (quarters > self.start[0] - _SLACK)
        return quarters[inside], place[inside]


class Ramp:
    """A rising line whose slope changes at given points."""

    def __init__(self, knots: np.ndarray, slopes: np.ndarray) -> None:
        self.knots, self.slopes = knots, slopes
        self.values = np.concatenate([[0.0], np.cumsum(np.diff(knots) * slopes[:-1])])

    def __call__(self, x: ArrayLike) -> np.ndarray:
        piece = _piece(self.knots, x)
        return self.values[piece] + (x - self.knots[piece]) * self.slopes[piece]

    def lowered(self, by: float) -> Ramp:
        ramp = copy.copy(self)
        ramp.values = self.values - by
        return ramp

    def exact_inverse(self, y: ArrayLike) -> np.ndarray:
        piece = _piece(self.values, y)
        return self.knots[piece] + (y - self.values[piece]) / self.slopes[piece]

    def inverse(self, y: ArrayLike) -> np.ndarray:
        return np.rint(self.exact_inverse(y)).astype(np.int64)


def _piece(knots: np.ndarray, x: ArrayLike) -> np.ndarray | int:
    return 0 if len(knots) == 1 else np.searchsorted(knots[1:], x, side="right")


class Timeline:
    """`seconds(ticks)` and `quarters(ticks)` convert; the `inverse` of each gives ticks back."""

    def __init__(
        self, division: int, tempos: Iterable[tuple[int, int]] = (), meters: Iterable[tuple[int, int, int]] = ()
    ) -> None:
        self.division = division
        self.tempos = sorted({0: _DEFAULT_TEMPO, **dict(tempos)}.items())
        self.meters = sorted({meter[0]: Meter(*meter) for meter in [(0, 4, 4), *meters]}.values())
        ticks, microseconds = np.array(self.tempos, np.int64).T
        if division & 0x8000:
            frames = 256 - (division >> 8)
            per_second = (30_000 / 1001 if frames == 29 else frames) * (division & 0xFF)
            self.seconds = Ramp(ticks[:1], np.array([1 / per_second]))
            self.quarters = Ramp(ticks, 1e6 / (per_second * microseconds))
        else:
            self.seconds = Ramp(ticks, microseconds / (1e6 * division))
            self.quarters = Ramp(ticks[:1], np.array([1 / division]))
        self.ticks_per_beat = max(1, round(1 / self.quarters.slopes[0]))

    @property
    def is_default(self) -> bool:
        """Whether it says no more than a file without tempo and meter does."""
        return all(tempo == _DEFAULT_TEMPO for _, tempo in self.tempos) and all(m[1:] == (4, 4) for m in self.meters)

    def bars(self, end_tick: int) -> Bars:
        """The bars up to the one that holds `end_tick`."""
        end = float(self.quarters(end_tick))
        sections, pickup = self._sections(end)
        start, numerator, denominator = np.array(sections).T
        length = 4 * numerator / denominator
        counts = np.maximum(np.ceil(np.diff(start, append=end + 2 * _SLACK) / length - _SLACK / 8), 1).astype(int)
        limits.check(counts.sum(), limits.MAX_BARS, "bars")
        section = np.repeat(np.arange(len(counts)), counts)
        starts = start[section] + (np.arange(len(section)) - (np.cumsum(counts) - counts)[section]) * length[section]
        downbeat = starts.copy()
        if pickup:
            section[0] = 1
            downbeat[0] = start[1] - length[1]
        number = np.arange(len(section)) + (not pickup)
        return Bars(number, starts, downbeat, numerator[section].astype(int), denominator[section].astype(int))

    def _sections(self, end: float) -> tuple[list[tuple[float, int, int]], bool]:
        """Stretches of one meter, and whether the first is a pickup: a lone bar shorter than the next."""
        sections: list[tuple[float, int, int]] = []
        starts = self.quarters(np.array([meter.tick for meter in self.meters])).tolist()
        for start, (_, numerator, denominator) in zip(starts, self.meters, strict=True):
            start = round(start * 8) / 8 if math.isclose(start * 8, round(start * 8), abs_tol=0.3) else start
            if sections and start <= sections[-1][0]:
                sections[-1] = (sections[-1][0], numerator, denominator)
            elif not sections or start < end:
                ends_pickup = len(sections) == 1 and start < 4 * numerator / denominator
                if not sections or ends_pickup or sections[-1][1:] != (numerator, denominator):
                    sections.append((start, numerator, denominator))
        if len(sections) < 2:
            return sections, False
        first_bar, second_bar = (4 * numerator / denominator for _, numerator, denominator in sections[:2])
        return sections, sections[1][0] <= first_bar and sections[1][0] < second_bar
