"""The tracker's input: one row for each moment at which notes begin. The key and the file's grid play no part."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harmonize.music.song import Song

# Notes this close in seconds are struck together, though no such chord spreads wider than the second figure.
_TOGETHER, _WIDEST_CHORD = 0.033, 0.075
_LOG_GAPS = np.arange(-4, 1.1, 0.5, dtype=np.float32)[:, None]
_HORIZONS = np.array([0.35, 0.8, 1.8])[:, None]
_ECHO_LAGS = (1, 2, 3, 4, 6, 8)
FEATURES = 74
# The columns that the network reads by name.
PRESENT, GAP = 0, 1


class Playing(NamedTuple):
    """Notes by their start, with times in seconds."""

    start: np.ndarray
    end: np.ndarray
    release: np.ndarray
    pitch: np.ndarray
    velocity: np.ndarray

    @classmethod
    def of(cls, song: Song) -> Playing:
        notes, seconds = song.notes, song.timeline.seconds
        return cls(
            seconds(notes["start"]), seconds(notes["end"]), seconds(notes["release"]), notes["pitch"], notes["velocity"]
        )


@dataclass(frozen=True)
class Onsets:
    seconds: np.ndarray
    inputs: np.ndarray  # (onsets, FEATURES)


def find_onsets(playing: Playing) -> Onsets:
    begins = _begins_chord(playing.start)
    first, onset = np.flatnonzero(begins), np.cumsum(begins) - 1
    size = np.bincount(onset)
    seconds = np.bincount(onset, playing.start) / size
    around = _Around(seconds)
    gap = np.diff(seconds, prepend=seconds[0] - 2).astype(np.float32)
    to_next = np.append(gap[1:], np.float32(2))
    held, sounds = (
        (times - playing.start).clip(0.02, 4).astype(np.float32) for times in (playing.end, playing.release)
    )
    pitch = playing.pitch.astype(np.float32)
    lowness = np.exp2((48 - pitch.clip(28)) / 8)

    # Sorting by pitch within each onset puts its bass first and its top last.
    order = np.argsort(onset * 128 + playing.pitch, kind="stable")
    bass, top = order[first], order[first + size - 1]
    longest, log_gap, log_next = (
        np.maximum.reduceat(held, first),
        np.log2(gap.clip(0.03, 4)),
        np.log2(to_next.clip(0.03, 4)),
    )
    velocity = playing.velocity.astype(np.float32)
    loudest = np.maximum.reduceat(velocity, first)
    accents = np.stack([size, np.bincount(onset, held), np.bincount(onset, lowness * np.sqrt(sounds)), loudest**2 + 1])
    lengths = np.log2(np.stack([longest, held[bass], held[top], sounds[bass]]))
    outer = np.stack([pitch[bass], pitch[top]])
    leaps = np.diff(outer, prepend=outer[:, :1])
    rows = [
        np.stack([np.ones_like(gap), gap.clip(0, 8), log_gap / 2 + 1, log_next / 2 + 1, np.tanh(log_next - log_gap)]),
        np.maximum(1 - 2 * np.abs(log_next.clip(-4, 1) - _LOG_GAPS), 0),
        np.stack([np.log2(size), size == 1, 20 * (seconds - playing.start[first])]),
        lengths / 2 + 0.5,
        np.tanh((lengths[:3] - log_next) / 2),
        (outer - np.array([[55], [70]])) / 12,
        np.tanh(leaps / 6),
        leaps == 0,
        (velocity[np.stack([bass, top])] - around.mean(loudest[None])[-1]) / 20,
        *np.log2(accents / around.mean(accents)[::2]).clip(-4, 3) * np.array([[1], [0.7], [0.5], [2]]),
        _lowest_around(pitch[bass]),
        _lettings_go(playing, seconds),
        *_harmony(onset, playing.pitch % 12, np.sqrt(held), lowness, around),
    ]
    return Onsets(seconds, np.ascontiguousarray(np.concatenate(rows, dtype=np.float32).T))


def _begins_chord(start: np.ndarray) -> np.ndarray:
    apart = np.diff(start, prepend=-np.inf) > _TOGETHER
    since = start - np.maximum.accumulate(np.where(apart, start, -np.inf))
    return apart | (np.diff((since / _WIDEST_CHORD).astype(np.int64), prepend=0) > 0)


class _Around:
    """Sums over the onsets of each of `_HORIZONS` before an onset, and from it on."""

    def __init__(self, seconds: np.ndarray) -> None:
        self._first, self._last = (np.searchsorted(seconds, seconds + sign * _HORIZONS) for sign in (-1, 1))

    def sums(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From (onsets, n), two of (horizons, onsets, n)."""
        total = np.zeros((len(values) + 1, values.shape[1]))
        np.cumsum(values, axis=0, out=total[1:])
        before, after = total[:-1] - total.take(self._first, axis=0), total.take(self._last, axis=0) - total[:-1]
        return before, after

    def mean(self, rows: np.ndarray) -> np.ndarray:
        """From (n, onsets), (horizons, n, onsets)."""
        before, after = self.sums(rows.T)
        return (before + after).transpose(0, 2, 1) / (self._last - self._first)[:, None]


def _lowest_around(bass: np.ndarray) -> np.ndarray:
    """How far each onset's bass lies above the lowest of the 2, 4 and 8 onsets before it, and after it."""
    rows, count = [], len(bass)
    lowest = np.concatenate([np.full(8, 127, np.float32), bass, np.full(8, 127, np.float32)])
    for span in (2, 4, 8):
        lowest = np.minimum(lowest[: -span // 2], lowest[span // 2 :])
        rows += [lowest[8 - span : 8 - span + count], lowest[9 : 9 + count]]
    return np.tanh((bass - np.stack(rows)) / 6)


def _lettings_go(playing: Playing, seconds: np.ndarray) -> np.ndarray:
    """At each onset: how many keys come up, how many notes the pedal lets go, and how many of either go on."""
    count, borders = len(seconds), seconds[:-1] + 0.6 * np.diff(seconds)
    begun, ended, released = (np.searchsorted(borders, times) for times in playing[:3])
    starts, ends, releases = (np.bincount(at, minlength=count) for at in (begun, ended, released))
    pedalled = np.bincount(released, released > ended, count)
    going_on = np.cumsum(np.stack([starts - ends, starts - releases]), axis=1) - starts
    return np.log1p(np.vstack([ends, pedalled, (going_on + starts).clip(0), going_on.clip(0)]).astype(np.float32))


def _harmony(
    onset: np.ndarray, pitch_class: np.ndarray, weight: np.ndarray, lowness: np.ndarray, around: _Around
) -> list[np.ndarray]:
    """How alike the pitch classes are on either side of each onset, and between it and its neighbours."""
    count, cell = onset[-1] + 1, onset * 12 + pitch_class
    chroma, low = (np.bincount(cell, weights, 12 * count).reshape(count, 12) for weights in (weight, weight * lowness))
    before, after = (_unit(side) for side in around.sums(chroma))
    low_before, low_after = (_unit(side) for side in around.sums(low))
    own, own_low = _unit(chroma), _unit(low)
    echoes = np.zeros((len(_ECHO_LAGS), count), np.float32)
    for echo, lag in zip(echoes, _ECHO_LAGS, strict=True):
        echo[lag:] = _dot(own[lag:], own[:-lag])
    pairs = [
        (before, after),
        (low_before, low_after),
        (own, before[1:]),
        (own, after[1:]),
        (own_low, low_before[1:]),
        (own_low, low_after[1:]),
    ]
    return [*(3 * _dot(*pair) - 1.5 for pair in pairs), 2 * echoes - 0.5]


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("...c,...c->...", first, second)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / np.sqrt(_dot(vectors, vectors) + 1e-8)[..., None]
