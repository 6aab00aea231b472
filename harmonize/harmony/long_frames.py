"""The frames of a very long song, made a block at a time as the network asks for them."""

from dataclasses import dataclass, field, replace

import numpy as np

from harmonize.harmony.frames import Frames, frame_height, frame_on_grid, pitched_part
from harmonize.music.grid import Grid, find_grid
from harmonize.music.song import Song
from harmonize.theory.key import Key

# About an hour of music, and 40 MB of features.
_BLOCK = 32_768
# More than any feature looks around, and than any window is long.
_MARGIN = 2048


@dataclass
class LongInputs:
    """Stands in for an array of (features, frames), of which only stretches of frames are taken."""

    song: Song
    grid: Grid
    features: tuple[str, ...]
    key: Key | None
    _held: dict[int, Frames | None] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, int]:
        return frame_height(self.features), len(self.grid)

    @property
    def nbytes(self) -> int:
        return 4 * self.shape[0] * _BLOCK

    def __getitem__(self, index: tuple[slice, slice]) -> np.ndarray:
        start, stop, _ = index[1].indices(len(self.grid))
        number = start // _BLOCK
        if number not in self._held:
            self._held.clear()
            self._held[number] = self.block(number)
        frames, first = self._held[number], _first_frame(number)
        return frames.inputs[:, start - first : stop - first] if frames else np.zeros((self.shape[0], 0), np.float32)

    def block(self, number: int) -> Frames | None:
        """With a margin on either side; None where nothing sounds."""
        first, last = _first_frame(number), (number + 1) * _BLOCK + _MARGIN
        edges, accents = self.grid.edges[first : last + 1], self.grid.accents
        notes = self.song.notes
        notes = notes[(notes["release"] > edges[0]) & (notes["start"] < edges[-1])]
        grid = Grid(edges, None if accents is None else accents[:, first:last])
        return (
            frame_on_grid(replace(self.song, notes=notes), grid, self.features, self.key, self.song)
            if len(notes)
            else None
        )


def _first_frame(block: int) -> int:
    return max(block * _BLOCK - _MARGIN, 0)


def frame_any_song(song: Song, features: tuple[str, ...], key: Key | None) -> Frames:
    song = pitched_part(song)
    grid = find_grid(song)
    if len(grid) <= 2 * _BLOCK:
        return frame_on_grid(song, grid, features, key, song)
    inputs = LongInputs(song, grid, features, key)
    sounds, is_ensemble = np.zeros((12, len(grid)), bool), False
    basses, pedalled = np.zeros((2, len(grid)), np.uint8)
    for number, start in enumerate(range(0, len(grid), _BLOCK)):
        if frames := inputs.block(number):
            own = slice(start - _first_frame(number), start - _first_frame(number) + _BLOCK)
            for whole, part in ((sounds, frames.sounds), (basses, frames.basses), (pedalled, frames.pedalled)):
                whole[..., start : start + _BLOCK] = part[..., own]
            is_ensemble |= frames.is_ensemble
    return Frames(grid, inputs, sounds, basses, pedalled, is_ensemble)
