"""What the pipeline needs of a model. Each model's folder has one subclass, listed in `pipeline/tasks.py`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from harmonize.findings import Findings
from harmonize.music.song import Song
from harmonize.store import checkpoints
from harmonize.store.checkpoints import Checkpoint
from harmonize.theory.key import Key

if TYPE_CHECKING:
    from torch import nn


class Hints(NamedTuple):
    """What the user has said about the music."""

    key: Key | None = None


class Prepared(Protocol):
    @property
    def inputs(self) -> np.ndarray:
        """All that the network gets, perhaps in another process."""


class Task[Ready: Prepared, Scores](ABC):
    """Only `network` and `score` may import torch."""

    kind: ClassVar[str]
    # The value of `--only` that it runs under.
    runs_with: ClassVar[str]
    # Whether the bundled checkpoint stands in where a source of weights has none of this kind.
    source_may_lack: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def load(cls, checkpoint: Checkpoint, hints: Hints) -> Self: ...

    @abstractmethod
    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Its configuration, and the tensors that are not the network's."""

    @abstractmethod
    def network(self) -> nn.Module:
        """With weights yet to be loaded or trained."""

    @abstractmethod
    def prepare(self, song: Song) -> Ready | None:
        """None where the network has nothing to do for this song."""

    @abstractmethod
    def score(self, network: Any, inputs: Sequence[np.ndarray], batch_size: int) -> list[Scores]: ...

    @abstractmethod
    def finish(self, findings: Findings, song: Song, prepared: Ready | None, scores: Scores | None) -> Findings:
        """What the tasks before it have found, with its own findings added."""

    def save(self, folder: Path, network: nn.Module, training: dict[str, Any]) -> Checkpoint:
        config, tensors = self.stored()
        weights = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
        return checkpoints.save(folder, self.kind, config, training, weights | tensors)
