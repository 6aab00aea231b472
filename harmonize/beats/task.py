"""The beat tracker as the pipeline uses it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from harmonize.beats.bar_lines import corrected_pulse
from harmonize.beats.click import agrees_with_grid, may_ignore_grid
from harmonize.beats.decoding import BeatScores, decode
from harmonize.beats.found_pulse import draw_chords, found_pulse
from harmonize.beats.onsets import Onsets, Playing, find_onsets
from harmonize.beats.settings import Decoding, TrackerSettings
from harmonize.findings import Findings
from harmonize.music.song import Song
from harmonize.store.checkpoints import Checkpoint
from harmonize.task import Hints, Task

if TYPE_CHECKING:
    from harmonize.beats.model import BeatTracker

# About three hours of piano. Tracking takes nearly 2 kB a note, so a larger piece keeps its file's grid.
_MOST_NOTES = 100_000


@dataclass(frozen=True)
class BeatsTask(Task[Onsets, BeatScores]):
    kind = "beats"
    runs_with = "harmony"
    source_may_lack = True
    settings: TrackerSettings
    decoding: Decoding

    @classmethod
    def load(cls, checkpoint: Checkpoint, hints: Hints) -> Self:
        config = checkpoint.config
        return cls(msgspec.convert(config["model"], TrackerSettings), msgspec.convert(config["decoding"], Decoding))

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"model": asdict(self.settings), "decoding": asdict(self.decoding)}, {}

    def network(self) -> BeatTracker:
        from harmonize.beats.model import BeatTracker

        return BeatTracker(self.settings)

    def prepare(self, song: Song) -> Onsets | None:
        is_tracked = len(song.notes) <= _MOST_NOTES and may_ignore_grid(song)
        return find_onsets(Playing.of(song)) if is_tracked else None

    def score(self, network: BeatTracker, inputs: Sequence[np.ndarray], batch_size: int) -> list[BeatScores]:
        from harmonize.beats.inference import score_beats

        return score_beats(network, inputs, batch_size)

    def finish(self, findings: Findings, song: Song, prepared: Onsets | None, scores: BeatScores | None) -> Findings:
        changes = np.array([chord.start for chord in findings.chords], np.int64)
        if prepared and scores:
            seconds = song.timeline.seconds(changes)
            beats = decode(prepared.seconds, scores, seconds, self.decoding)
            if beats and not agrees_with_grid(song, beats):
                chords = draw_chords(findings.chords, song, beats, prepared.seconds)
                return replace(findings, pulse=found_pulse(song, beats, prepared.seconds), chords=chords)
        return replace(findings, pulse=corrected_pulse(song, changes))
