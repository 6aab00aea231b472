"""What a report is made from."""

from dataclasses import dataclass

from harmonize.findings import ChordSpan, Findings
from harmonize.midi.container import MidiFile
from harmonize.music.song import Song
from harmonize.reports import Style
from harmonize.results import Analysis, ChordLabel


@dataclass(frozen=True)
class Subject:
    analysis: Analysis
    findings: Findings
    song: Song
    midi: MidiFile
    style: Style
    # The output folder's index, as a path from the folder that this input's page lies in.
    index: str | None = None

    @property
    def chords(self) -> tuple[ChordSpan, ...]:
        return self.findings.chords

    @property
    def labels(self) -> tuple[ChordLabel, ...]:
        """The same chords, as the JSON report has them."""
        return self.analysis.chords or ()
