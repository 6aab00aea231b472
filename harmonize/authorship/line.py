"""All that the authorship model may know of a song: which pitches begin on which sixteenth.

Tempo, velocities, note lengths, programs, tracks and the key are left behind here, because they tell
how a file was exported and not who composed it.
"""

import numpy as np

from harmonize.music.song import Song

LINE = np.dtype([("step", "i8"), ("pitch", "i8")])
PITCHES = 84
LONGEST_REST = 64
_MAJOR_PROFILE = np.array([3, 0, 2, 0, 2.5, 1.5, 0, 2.75, 0, 2.25, 0, 1.25])
_PROFILES = np.stack([np.roll(_MAJOR_PROFILE, tonic) for tonic in range(12)])


def read_line(song: Song) -> np.ndarray:
    sixteenths = 4 * song.timeline.quarters(song.notes["start"])
    phase = (2 * np.pi * (sixteenths % 1)).astype(np.float32)
    shift = complex(np.cos(phase).mean(), np.sin(phase).mean()) if len(phase) else 0j
    # Follow a grid that lies a steady distance from the file's own.
    offset = round(np.angle(shift) * 6 / np.pi) / 12 if abs(shift) > 0.3 and abs(np.angle(shift)) > 1 else 0
    # The border between steps lies between two ticks of the coarsest usual resolution, 96, so rescaling crosses none.
    return make_line(np.floor(sixteenths - offset + 25 / 48), song.notes["pitch"])


def make_line(step: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """Sorted, without doubled notes or long silences, from step 0, and moved to C major or A minor."""
    places = np.sort(step.astype(np.int64) * 256 + pitch)
    places = places[np.diff(places, prepend=-1 << 40) != 0]
    line = np.empty(len(places), LINE)
    if not len(line):
        return line
    gaps = np.diff(places >> 8, prepend=places[0] >> 8)
    line["step"] = np.cumsum(np.where(gaps > LONGEST_REST, LONGEST_REST - 16 + gaps % 16, gaps))
    pitch = (places & 255) - (places & 255).min()
    pitch -= (_PROFILES @ np.bincount(pitch % 12, minlength=12)).argmax()
    pitch += 12 * round((PITCHES / 2 - pitch.mean()) / 12)
    line["pitch"] = np.where(pitch < 0, pitch % 12, np.where(pitch >= PITCHES, PITCHES - 12 + pitch % 12, pitch))
    return line


def onset_count(line: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(line["step"], prepend=-1)))
