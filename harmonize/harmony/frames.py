"""A song as the network reads it: an array of (features, frames).

Pitch-class features measure register against the piece itself, so transposing a song only rotates them.
"""

from dataclasses import dataclass, replace

import numpy as np

from harmonize.harmony.grid import Grid, find_grid
from harmonize.midi.song import LOWEST_PIANO_KEY, Song

PIANO_KEYS = 88
# Features in a frame, for each kind of input. `voices` are the `pitch_classes` features and six more.
FRAME_FEATURES = {"piano_roll": PIANO_KEYS, "pitch_classes": 12 * 16, "voices": 12 * 22}
# The features of each pitch class that tell of its notes in that frame, and not of the key or the meter.
NOTE_FEATURES = (*range(10), *range(16, 22))
# Set on the tonic of a key that is given, major or minor.
KEY_FEATURES = slice(14, 16)
# General MIDI programs from the woodblock up are percussion and sound effects.
_FIRST_UNPITCHED_PROGRAM = 115
_CONTEXT_FRAMES = 128
_NO_PITCH = 255


@dataclass(frozen=True)
class Frames:
    grid: Grid
    features: np.ndarray
    sounding: np.ndarray  # how many pitch classes sound in each frame


def frame_song(song: Song, inputs: str, key: int | None = None) -> Frames:
    """`key`, an index of 24, tells a pitch-class network which key to read the song in."""
    pitched = song.notes["program"] < _FIRST_UNPITCHED_PROGRAM
    if pitched.any() and not pitched.all():
        song = replace(song, notes=song.notes[pitched])
    grid = find_grid(song)
    spans = _NoteSpans(song.notes, grid)
    sounds = spans.share(spans.release)
    features = spans.piano_roll() if inputs == "piano_roll" else _pitch_class_features(spans, sounds, grid, key, inputs)
    return Frames(grid, features, np.count_nonzero(sounds > 0.01, axis=0))


class _NoteSpans:
    """Notes with their times in frames."""

    def __init__(self, notes: np.ndarray, grid: Grid) -> None:
        self.count = len(grid)
        self.pitch = notes["pitch"].astype(np.int64)
        self.part, self.velocity = notes["part"], notes["velocity"]
        start = grid.position(notes["start"])
        # A note played a little early or late belongs to the frame that it aims at.
        self.first = np.minimum(start + 0.4, self.count - 1).astype(np.int64)
        self.start = np.clip(np.where(start - self.first < 0.25, self.first, start), self.first, self.count - 0.25)
        self.end, self.release = (
            np.minimum(np.maximum(grid.position(notes[name]), self.start + 0.25), self.count)
            for name in ("end", "release")
        )
        self._rows = self.pitch % 12 * (self.count + 2)

    def onsets(self, weight: np.ndarray | None = None) -> np.ndarray:
        counts = np.bincount(self._rows + self.first, weight, 12 * (self.count + 2))
        return counts.reshape(12, -1)[:, : self.count].astype(np.float32)

    def share(self, end: np.ndarray, weight: np.ndarray | float = 1.0) -> np.ndarray:
        """(12, frames): the summed share of each frame for which notes of each pitch class sound."""
        last = end.astype(np.int64)
        late, over = (self.start - self.first) * weight, (end - last) * weight
        frames = np.stack([self.first, self.first + 1, last, last + 1])
        steps = np.bincount(
            (self._rows + frames).ravel(),
            np.concatenate([weight - late, late, over - weight, -over]),
            12 * (self.count + 2),
        )
        return np.maximum(steps.reshape(12, -1)[:, : self.count].cumsum(1).astype(np.float32), 0)

    def _last(self, end: np.ndarray) -> np.ndarray:
        return np.maximum((end + 0.5).astype(np.int64), self.first + 1)

    def lowest(self, end: np.ndarray, pitch: np.ndarray) -> np.ndarray:
        """The least `pitch` in each frame. Each note is two overlapping runs of a power of two frames."""
        last = self._last(end)
        level = np.log2(last - self.first).astype(np.int64)
        table = np.full((level.max() + 1, self.count), _NO_PITCH, np.uint8)
        cells = level * self.count + np.stack([self.first, last - (1 << level)])
        np.minimum.at(table.ravel(), cells.ravel(), np.tile(pitch.astype(np.uint8), 2))
        for upper in range(len(table) - 1, 0, -1):
            half, lower = 1 << upper - 1, table[upper - 1]
            np.minimum(lower, table[upper], out=lower)
            np.minimum(lower[half:], table[upper, :-half], out=lower[half:])
        return table[0].astype(np.int64)

    def piano_roll(self) -> np.ndarray:
        key = self.pitch - LOWEST_PIANO_KEY
        key = np.where(key < 0, key % 12, np.where(key >= PIANO_KEYS, 76 + (key - 76) % 12, key))
        steps = np.zeros((PIANO_KEYS, self.count + 1), np.int32)
        np.add.at(steps, (key, self.first), 1)
        np.add.at(steps, (key, self._last(self.release)), -1)
        return (steps[:, :-1].cumsum(1, dtype=np.int32) > 0).astype(np.float32)

    def steps(self) -> tuple[np.ndarray, np.ndarray]:
        """(4, notes) twice: whether a note -2, -1, 1 or 2 semitones away comes just before, and just after."""
        width = self.count + 2
        row, stop = (self.pitch + 2) * width, (self.end + 0.4).astype(np.int64)
        ends, starts = np.zeros((2, 132 * width), bool)
        # A frame of silence between two notes does not part them.
        ends[row + stop] = ends[row + stop + 1] = starts[row + self.first + 1] = starts[row + self.first] = True
        neighbours = row + np.array([[-2], [-1], [1], [2]]) * width
        return ends[neighbours + self.first], starts[neighbours + stop + 1]

    def chordal_weight(self) -> np.ndarray:
        """For each note, how much its part plays in chords, against the part that does so most."""
        part = np.unique(self.part, return_inverse=True)[1]
        order = np.argsort(part, kind="stable")
        shift = part[order] * (self.count + 1.0)
        start, end = self.start[order] + shift, self.end[order] + shift
        covered = np.concatenate([[0], np.maximum.accumulate(end)[:-1]])
        alone = np.bincount(part[order], np.maximum(end - np.maximum(start, covered), 0))
        voices = np.bincount(part, self.end - self.start) / alone
        chordal = np.clip(voices - 1.15, 0.05, 1)
        return (chordal / chordal.max())[part]


def _pitch_class_features(
    spans: _NoteSpans, sounds: np.ndarray, grid: Grid, key: int | None, inputs: str
) -> np.ndarray:
    out = np.zeros((12, FRAME_FEATURES[inputs] // 12, spans.count), np.float32)
    frame = np.arange(spans.count)
    bass = spans.lowest(spans.release, spans.pitch)
    usual_bass = np.median(bass[bass != _NO_PITCH])
    lowness = 1 / (1 + np.exp((spans.pitch - usual_bass - 7) / 3))

    out[:, 0] = np.minimum(sounds, 1)
    out[:, 1] = np.log1p(sounds)
    out[:, 2] = np.minimum(spans.share(spans.end), 1)
    out[:, 3] = np.log1p(spans.onsets())
    out[:, 4] = np.minimum(spans.share(spans.release, lowness), 1.5)
    out[:, 5] = np.minimum(spans.onsets(lowness), 1.5)
    out[:, 6] = np.log1p(spans.share(spans.release, spans.chordal_weight()))
    held_bass, top = spans.lowest(spans.end, spans.pitch), spans.lowest(spans.end, 127 - spans.pitch)
    out[bass % 12, 7, frame] = bass != _NO_PITCH
    # Deeper than usual counts for more, which tells a true bass from the bottom of an afterbeat.
    out[held_bass % 12, 8, frame] = np.clip(1 + (usual_bass - held_bass) / 16, 0.1, 2) * (held_bass != _NO_PITCH)
    out[(127 - top) % 12, 9, frame] = top != _NO_PITCH

    # The pitch classes of the bars around, which a window's edge would otherwise hide.
    total = np.pad(out[:, 0].cumsum(1), ((0, 0), (1, 0)))
    around = (
        total[:, np.minimum(frame + _CONTEXT_FRAMES, spans.count)] - total[:, np.maximum(frame - _CONTEXT_FRAMES, 0)]
    )
    out[:, 10] = np.sqrt(np.maximum(around, 0) / (around.max(0) + 1e-3))
    if grid.accents is None:
        out[:, 11] = 0.5
    else:
        out[:, 12] = 0.5 * grid.accents[0] + 0.5 * grid.accents[1]
        out[:, 13] = 0.5 * grid.accents[2]
    if key is not None:
        out[key // 2, KEY_FEATURES.start + key % 2] = 1
    if inputs == "voices":
        _add_voice_features(out[:, 16:], spans, sounds, 127 - np.median(top[top != _NO_PITCH]))
    return out.reshape(-1, spans.count)


def _add_voice_features(out: np.ndarray, spans: _NoteSpans, sounds: np.ndarray, usual_top: float) -> None:
    """What tells a melody's passing notes from the harmony, and is lost when octaves are folded together."""
    before, after = spans.steps()
    passing, falling, leading = before.any(0) & after.any(0), after[0] | after[1], after[2]
    highness = 1 / (1 + np.exp((usual_top - 4 - spans.pitch) / 2))
    for row, weight in enumerate((passing, falling, leading, highness)):
        out[:, row] = np.minimum(spans.share(spans.end, weight.astype(np.float64)), 1)
    out[:, 4] = np.minimum(spans.onsets(np.log2(1 + spans.end - spans.start)), 6) / 4
    loudness = np.clip(spans.velocity / spans.velocity.mean(), 0.5, 1.5)
    out[:, 5] = 2 * (spans.share(spans.release, loudness) - sounds) / np.maximum(sounds, 1)
