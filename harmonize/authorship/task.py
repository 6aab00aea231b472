"""The authorship model as the pipeline uses it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from harmonize.authorship.classifier import Classifier
from harmonize.authorship.evidence import Evidence, Summary, gather_evidence
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.findings import Findings
from harmonize.music.song import Song
from harmonize.store.checkpoints import Checkpoint
from harmonize.task import Hints, Task

if TYPE_CHECKING:
    from harmonize.authorship.model import MultiplicativeLSTM

_WINDOWS_PER_HARMONY_WINDOW = 8


@dataclass(frozen=True)
class AuthorshipTask(Task[Evidence, Summary]):
    kind = runs_with = "authorship"
    settings: AuthorshipSettings
    classifier: Classifier

    @classmethod
    def load(cls, checkpoint: Checkpoint, hints: Hints) -> Self:
        config = checkpoint.config
        return cls(AuthorshipSettings(**config["model"]), Classifier.load(config, checkpoint.tensors))

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        config = {
            "model": asdict(self.settings),
            "features": [list(block) for block in self.classifier.layout],
            "calibration": asdict(self.classifier.calibration),
        }
        return config, self.classifier.tensors()

    def network(self) -> MultiplicativeLSTM:
        from harmonize.authorship.model import make_network

        return make_network(self.settings)

    def prepare(self, song: Song) -> Evidence | None:
        return gather_evidence(song, self.settings, dict(self.classifier.layout))

    def score(self, network: MultiplicativeLSTM, inputs: Sequence[np.ndarray], batch_size: int) -> list[Summary]:
        from harmonize.authorship.inference import summarise

        return summarise(network, inputs, batch_size * _WINDOWS_PER_HARMONY_WINDOW)

    def finish(self, findings: Findings, song: Song, prepared: Evidence | None, scores: Summary | None) -> Findings:
        return replace(findings, authorship=self.classifier.judge(prepared, scores))
