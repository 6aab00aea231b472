"""The music's own bars and beats, which need not be the file's."""

from dataclasses import dataclass
from typing import Literal

from harmonize.music.song import Song
from harmonize.music.timeline import Bars, Ramp


@dataclass(frozen=True)
class Pulse:
    timing: Literal["grid", "free"]
    quarters: Ramp  # from ticks to the music's own quarter notes, in which `bars` are laid out
    bars: Bars


def file_pulse(song: Song) -> Pulse:
    return Pulse("grid", song.timeline.quarters, song.bars)
