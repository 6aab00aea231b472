"""The harmony model as the pipeline and validation use it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import msgspec
import numpy as np

from harmonize.findings import Findings
from harmonize.harmony.decoding import decode
from harmonize.harmony.frames import Frames
from harmonize.harmony.labelling import label_chords
from harmonize.harmony.long_frames import frame_any_song
from harmonize.harmony.scores import HarmonyScores, with_pedal_doubted, with_repeats_alike
from harmonize.harmony.settings import Decoding, HarmonySettings
from harmonize.music.song import Song
from harmonize.store.checkpoints import Checkpoint
from harmonize.task import Hints, Task
from harmonize.theory.key import Key

if TYPE_CHECKING:
    from harmonize.harmony.model import HarmonyTransformer

# The one tensor of a harmony checkpoint that is not the network's.
_CHORD_FIT = "chord_fit"


@dataclass(frozen=True)
class HarmonyTask(Task[Frames, HarmonyScores]):
    kind = runs_with = "harmony"
    settings: HarmonySettings
    decoding: Decoding
    key: Key | None = None

    @classmethod
    def load(cls, checkpoint: Checkpoint, hints: Hints) -> Self:
        settings = msgspec.convert(checkpoint.config["model"], HarmonySettings)
        fit = checkpoint.tensors.get(_CHORD_FIT)
        fit = None if fit is None else fit.reshape(2, 12, len(settings.classes.chords))
        return cls(settings, Decoding(**checkpoint.config["decoding"], chord_fit=fit), hints.key)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        config = {"model": asdict(self.settings), "decoding": asdict(self.decoding)}
        fit = config["decoding"].pop(_CHORD_FIT)
        return config, {} if fit is None else {_CHORD_FIT: fit}

    def network(self) -> HarmonyTransformer:
        from harmonize.harmony.model import HarmonyTransformer

        return HarmonyTransformer(self.settings)

    def prepare(self, song: Song) -> Frames:
        return frame_any_song(song, self.settings.features, self.key)

    def score(self, network: HarmonyTransformer, inputs: Sequence[np.ndarray], batch_size: int) -> list[HarmonyScores]:
        from harmonize.harmony.inference import score_harmony

        return score_harmony(network, inputs, batch_size)

    def finish(self, findings: Findings, song: Song, prepared: Frames | None, scores: HarmonyScores | None) -> Findings:
        assert prepared and scores
        scores = with_pedal_doubted(scores, prepared)
        if self.decoding.pools_repeats:
            scores = with_repeats_alike(scores, prepared)
        segments = decode(scores, prepared.sounds, self.settings.classes, self.decoding, self.key)
        return label_chords(findings, segments, self.settings.classes, song, prepared, self.decoding, self.key)
