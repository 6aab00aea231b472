"""Where the frames of a song lie: on sixteenth notes, or by the clock if it is off the beat grid."""

import cmath
from dataclasses import dataclass

import numpy as np

from harmonize.music.song import Song

SIXTEENTH = 0.25
TIMED_FRAME_SECONDS = 0.15
# The mean cosine of the onsets' phases against a subdivision: 1 when quantised, 0 when unrelated.
_ON_GRID = 0.45
_SAMPLED_ONSETS = 1500
# A steady offset below this many quarter notes is a player's feel, not a shifted grid.
_FEEL = 0.035


@dataclass(frozen=True)
class Grid:
    edges: np.ndarray  # ticks, as floats; one more than there are frames
    # (3, frames): the frame begins a bar, half a bar, a beat. None off the grid.
    accents: np.ndarray | None

    def __len__(self) -> int:
        return len(self.edges) - 1

    def position(self, ticks: np.ndarray) -> np.ndarray:
        return np.interp(ticks, self.edges, np.arange(len(self.edges)))


def alignment(quarters: np.ndarray, division: float, weights: np.ndarray | None = None) -> complex:
    """How well onsets keep to a grid of `division` steps to the quarter note.

    Its size is 1 if they are quantised and near 0 if they are unrelated; its angle is how far through a step they lie.
    """
    if not len(quarters):
        return 0j
    steps = division * quarters
    phase = (2 * np.pi * (steps - np.floor(steps))).astype(np.float32)
    if weights is None:
        return complex(np.cos(phase).sum(), np.sin(phase).sum()) / len(phase)
    return complex(np.cos(phase) @ weights, np.sin(phase) @ weights) / weights.sum()


def _sampled(song: Song) -> np.ndarray:
    return song.notes[:: len(song.notes) // _SAMPLED_ONSETS + 1]


def sampled_onsets(song: Song) -> np.ndarray:
    """The quarter notes at which an even sample of the notes begin."""
    return song.timeline.quarters(_sampled(song)["start"])


def sampled_accents(song: Song) -> np.ndarray:
    """How much each note of that sample marks a beat, by being long and low."""
    notes = _sampled(song)
    length = song.timeline.quarters(notes["end"]) - sampled_onsets(song)
    return np.minimum(length, 4) * np.exp2(notes["pitch"] / np.float32(-18))


def grid_offset(song: Song) -> float | None:
    """How many quarter notes the music lies after the file's beat grid; None if it ignores that grid."""
    quarters = sampled_onsets(song)
    sixteenths = alignment(quarters, 4)
    offset = cmath.phase(sixteenths) / (8 * np.pi)
    if abs(sixteenths) > _ON_GRID and abs(offset) < _FEEL:
        return 0.0
    if any(alignment(quarters, division).real > _ON_GRID for division in (1, 2, 3, 6)):
        return 0.0
    if abs(sixteenths) > _ON_GRID:
        return offset
    return 0.0 if alignment(quarters, 8).real > _ON_GRID else None


def find_grid(song: Song) -> Grid:
    offset = grid_offset(song)
    return _timed_grid(song) if offset is None else metrical_grid(song, offset)


def metrical_grid(song: Song, offset: float = 0.0) -> Grid:
    quarters, bars = song.timeline.quarters, song.bars
    first, last = quarters(np.array([song.notes["start"][0], song.end_tick])) - offset
    # Start on an eighth note just before the music, so that leading silence changes nothing.
    downbeat = bars.downbeat[bars.index(first + SIXTEENTH / 2)]
    origin = downbeat + (first + SIXTEENTH / 2 - downbeat) // 0.5 * 0.5
    times = origin + SIXTEENTH * np.arange(max(1, round((last - origin) / SIXTEENTH)) + 1)
    beat, beats = bars.beat(times[:-1]) - 1, bars.beats[bars.index(times[:-1])]
    on_beat = np.abs(beat - np.rint(beat)) < 0.01
    accents = np.stack([beat < 0.01, on_beat & (2 * np.rint(beat) % beats == 0), on_beat])
    return Grid(quarters.exact_inverse(times + offset), accents)


def _timed_grid(song: Song) -> Grid:
    """Frames of a steady length, with each edge drawn to the weightiest onset near it."""
    seconds, notes = song.timeline.seconds, song.notes
    start, end = seconds(notes["start"]), seconds(notes["release"])
    slot = np.rint((start - start[0]) / TIMED_FRAME_SECONDS).astype(int)
    count = max(slot[-1] + 1, round((end.max() - start[0]) / TIMED_FRAME_SECONDS)) + 1
    times = start[0] + TIMED_FRAME_SECONDS * np.arange(count)
    # Long and low notes are the likeliest to begin a chord.
    weight = (np.minimum(end - start, 1.0) * np.exp2((notes["pitch"].min() - notes["pitch"]) / 24)) ** 2 + 1e-12
    total = np.bincount(slot, weight, count)
    np.divide(np.bincount(slot, weight * start, count), total, out=times, where=total > 0)
    return Grid(seconds.exact_inverse(times), None)
