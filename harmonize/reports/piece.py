"""What a report is made from."""

from dataclasses import dataclass

from harmonize.analysis import Analysis, ChordLabel
from harmonize.midi.container import MidiFile
from harmonize.midi.song import Song
from harmonize.reports import Style


@dataclass(frozen=True)
class Piece:
    analysis: Analysis
    song: Song
    midi: MidiFile
    style: Style

    @property
    def chords(self) -> tuple[ChordLabel, ...]:
        return self.analysis.chords or ()
