"""Music whose beats are known."""

from dataclasses import dataclass

import numpy as np

from harmonize.beats.onsets import Playing
from harmonize.music.song import Song

# A beat's mark: it begins a bar, it does not, or the piece's bars are not known.
DOWNBEAT, OTHER_BEAT, UNKNOWN = 1, 0, -1


@dataclass(frozen=True)
class Piece:
    style: str
    split: str
    playing: Playing
    beats: np.ndarray  # seconds
    marks: np.ndarray


def grid_beats(song: Song) -> tuple[np.ndarray, np.ndarray]:
    """The seconds and marks of the beats of the file's own bars."""
    quarters, number = song.bars.all_beats()
    # An irregular bar, as at a repeat sign, is measured in short notes that are no beats.
    is_beat = (number == 0) | (song.bars.denominator[song.bars.index(quarters)] < 32)
    quarters, number = quarters[is_beat], number[is_beat]
    seconds = song.timeline.seconds(song.timeline.quarters.exact_inverse(quarters))
    return seconds, np.where(number == 0, DOWNBEAT, OTHER_BEAT)
