"""Notes laid over frames, and sums and extremes of what sounds in each."""

import numpy as np

from harmonize.music.grid import Grid
from harmonize.music.song import LOWEST_PIANO_KEY

PIANO_KEYS = 88
NO_PITCH = 255


class NoteSpans:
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
        table = np.full((level.max() + 1, self.count), NO_PITCH, np.uint8)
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

    def block_weight(self) -> np.ndarray:
        """For each note: 1 if two others begin and end with it, less if one does, and 0 if none."""
        _, group, size = np.unique(self.first << 32 | self._last(self.end), return_inverse=True, return_counts=True)
        return np.clip(0.7 * size[group] - 1.1, 0, 1)
