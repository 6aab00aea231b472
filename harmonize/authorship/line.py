"""All that the authorship model may know of a song: which pitches begin on which sixteenth.

Tempo, velocities, note lengths, programs, tracks and the key are left behind here, because they tell
how a file was exported and not who composed it.
"""

import numpy as np

from harmonize.music.grid import alignment
from harmonize.music.song import Song

LINE = np.dtype([("step", "i8"), ("pitch", "i8")])
PITCHES = 84
LONGEST_REST = 64
_MAJOR_PROFILE = np.array([3, 0, 2, 0, 2.5, 1.5, 0, 2.75, 0, 2.25, 0, 1.25])
_PROFILES = np.stack([np.roll(_MAJOR_PROFILE, tonic) for tonic in range(12)])


def read_line(song: Song) -> np.ndarray:
    quarters = song.timeline.quarters(song.notes["start"])
    shift = alignment(quarters, 4)
    # Follow a grid that lies a steady distance from the file's own.
    offset = round(np.angle(shift) * 6 / np.pi) / 12 if abs(shift) > 0.3 and abs(np.angle(shift)) > 1 else 0
    # The border between steps lies between two ticks of the coarsest usual resolution, 96, so rescaling crosses none.
    return make_line(np.floor(4 * quarters - offset + 25 / 48), song.notes["pitch"])


def make_line(step: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """Sorted, without doubled notes or long silences, from step 0, and moved to C major or A minor."""
    places = np.sort(step.astype(np.int64) * 256 + pitch)
    places = places[changes(places, -1 << 40) != 0]
    line = np.empty(len(places), LINE)
    if not len(line):
        return line
    gaps = changes(places >> 8)
    gaps[gaps > LONGEST_REST] = LONGEST_REST - 16 + gaps[gaps > LONGEST_REST] % 16
    line["step"] = np.cumsum(gaps)
    pitch = places & 255
    pitch -= pitch.min()
    pitch -= (_PROFILES @ np.bincount(pitch % 12, minlength=12)).argmax()
    pitch += 12 * round((PITCHES / 2 - pitch.mean()) / 12)
    pitch[pitch < 0] %= 12
    pitch[pitch >= PITCHES] = PITCHES - 12 + pitch[pitch >= PITCHES] % 12
    line["pitch"] = pitch
    return line


def changes(values: np.ndarray, before: int | None = None) -> np.ndarray:
    """Each value less the one before it. `np.diff` with `prepend` takes several times as long on short arrays."""
    found = np.empty_like(values)
    np.subtract(values[1:], values[:-1], out=found[1:])
    found[:1] = 0 if before is None else values[:1] - before
    return found


def onset_count(line: np.ndarray) -> int:
    return int(np.count_nonzero(changes(line["step"], -1)))
