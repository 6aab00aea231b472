"""Pitch bends that hold a note on another pitch. Vibrato, scoops and slides hold none."""

import numpy as np

from harmonize import limits
from harmonize.midi.lanes import NEVER, place
from harmonize.music.timeline import Ramp

_SHORTEST_HOLD_SECONDS = 0.25
# In cents: how far a hold may lie from a semitone, and how far its beginning, middle and end may lie apart.
_OUT_OF_TUNE = 35
_DRIFT = 20


class _Wheel:
    """The bend of each lane over time, from the table of `ChannelSettings.bends`."""

    def __init__(self, bends: np.ndarray) -> None:
        self.lane, self.tick, self.cents = bends.T
        self.semitones = (self.cents + 50) // 100
        self.places = place(self.lane, self.tick)
        self.starts_lane = np.diff(self.lane, prepend=-1) > 0
        lengths = np.where(self.starts_lane[1:], 0, np.diff(self.tick))
        self._area = np.concatenate([[0], np.cumsum(self.cents[:-1] * lengths)])

    def row(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.places, place(lane, tick), side="right") - 1

    def thirds(self, lane: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """(3, stretches): the mean bend in each third of each stretch."""
        edges = start + (end - start) * np.arange(4)[:, None] / 3
        row = self.row(lane, edges.astype(np.int64))
        return np.diff(self._area[row] + self.cents[row] * (edges - self.tick[row]), axis=0) * 3 / (end - start)


def follow_bends(notes: np.ndarray, bends: np.ndarray, seconds: Ramp) -> np.ndarray:
    """The notes at the pitches they are held on; one that is held on several becomes several."""
    is_far = np.abs(bends[:, 2]) >= 100 - _OUT_OF_TUNE
    if not is_far.any():
        return notes
    wheel = _Wheel(bends)
    bent_lanes = np.bincount(wheel.lane[is_far], minlength=notes["lane"].max(initial=0) + 1) > 0
    rows = np.flatnonzero(bent_lanes[notes["lane"]] & (notes["end"] > notes["start"]))
    lane, start, end = (notes[name][rows] for name in ("lane", "start", "end"))

    note, since, shift = _plateaus(wheel, lane, start, end, seconds)
    centre = _centres(wheel, lane, start, end)
    centre[note] = 0
    whole = np.flatnonzero(centre)
    changes = (np.diff(note, prepend=-1) > 0) | (np.diff(shift, prepend=0) != 0)
    note, since, shift = note[changes], since[changes], shift[changes]

    pieces = notes.take(rows[np.concatenate([note, whole])])
    pieces["pitch"] = np.clip(pieces["pitch"] + np.concatenate([shift, centre[whole]]), 0, 127)
    later = np.flatnonzero(np.diff(note, prepend=-1) == 0)
    pieces["start"][later] = pieces["end"][later - 1] = pieces["release"][later - 1] = since[later]
    unchanged = np.ones(len(notes), bool)
    unchanged[rows[note]] = unchanged[rows[whole]] = False
    return np.concatenate([notes.compress(unchanged), pieces])


def _plateaus(
    wheel: _Wheel, lane: np.ndarray, start: np.ndarray, end: np.ndarray, seconds: Ramp
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each stretch that a note stays on a semitone, in order: the note's index, the first tick, and the shift."""
    runs = np.flatnonzero(wheel.starts_lane | (np.diff(wheel.semitones, prepend=0) != 0))
    run_end = np.append(np.where(wheel.starts_lane[runs[1:]], NEVER, wheel.tick[runs[1:]]), NEVER)
    is_long = seconds(run_end) - seconds(wheel.tick[runs]) >= _SHORTEST_HOLD_SECONDS
    runs, run_end = runs[is_long], run_end[is_long]

    first = np.searchsorted(place(wheel.lane[runs], run_end), place(lane, start), side="right")
    counts = np.searchsorted(wheel.places[runs], place(lane, end)) - first
    limits.check(int(counts.sum()), 2 * limits.MAX_NOTES, "bent notes")
    note = np.repeat(np.arange(len(lane)), counts)
    run = np.arange(len(note)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    since, until = np.maximum(wheel.tick[runs[run]], start[note]), np.minimum(run_end[run], end[note])
    shift = wheel.semitones[runs[run]]

    thirds = wheel.thirds(lane[note], since, until)
    lasts = (seconds(until) - seconds(since) >= _SHORTEST_HOLD_SECONDS) | (until - since >= 0.75 * (end - start)[note])
    holds = lasts & _is_steady(thirds, shift)
    return note[holds], since[holds], shift[holds]


def _centres(wheel: _Wheel, lane: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The shift that each note keeps to after its attack, however short it is or wide its vibrato; else 0."""
    settled = start + (end - start) // 4
    at_rest = np.concatenate([[0], np.cumsum(wheel.semitones == 0)])
    away = np.flatnonzero(at_rest[wheel.row(lane, end - 1) + 1] == at_rest[wheel.row(lane, settled)])
    thirds = wheel.thirds(lane[away], settled[away], end[away])
    shift = np.rint(thirds.mean(0) / 100).astype(np.int64)
    centres = np.zeros(len(lane), np.int64)
    centres[away] = shift * _is_steady(thirds, shift)
    return centres


def _is_steady(thirds: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return (np.ptp(thirds, axis=0) <= _DRIFT) & (np.abs(thirds.mean(0) - 100 * shift) <= _OUT_OF_TUNE)
