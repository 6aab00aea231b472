"""The networks of a plan on one device."""

from collections.abc import Sequence

import torch
from torch import nn

from harmonize.errors import HarmonizeError
from harmonize.pipeline.devices import choose_device
from harmonize.pipeline.plan import Plan
from harmonize.pipeline.stages import ModelInputs, Scores
from harmonize.store.checkpoints import Checkpoint
from harmonize.task import Task

# On a CPU, larger batches only fall out of its caches.
_CPU_BATCH, _ACCELERATOR_BATCH = 8, 1024


def load_network(task: Task, checkpoint: Checkpoint) -> nn.Module:
    # Building a network draws random weights, which must not move the caller's random state.
    with torch.random.fork_rng(devices=[]), checkpoint.interpreted():
        network, others = task.network(), task.stored()[1]
        tensors = checkpoint.tensors
        network.load_state_dict({name: torch.from_numpy(tensors[name]) for name in tensors.keys() - others.keys()})
    return network


class Networks:
    def __init__(self, plan: Plan, device: str | None = None, batch_size: int | None = None) -> None:
        if batch_size is not None and batch_size < 1:
            raise HarmonizeError("bad_option", "the batch size must be at least 1")
        self.device = choose_device(device)
        self.batch_size = batch_size or (_CPU_BATCH if self.device.type == "cpu" else _ACCELERATOR_BATCH)
        self._tasks = plan.tasks
        self._networks = {
            kind: load_network(task, plan.checkpoints[kind]).to(self.device).eval().requires_grad_(False)
            for kind, task in plan.tasks.items()
        }

    def score(self, inputs: Sequence[ModelInputs]) -> list[Scores]:
        scores: list[Scores] = [{} for _ in inputs]
        for kind, task in self._tasks.items():
            if rows := [row for row, entry in enumerate(inputs) if kind in entry]:
                found = task.score(self._networks[kind], [inputs[row][kind] for row in rows], self.batch_size)
                for row, score in zip(rows, found, strict=True):
                    scores[row][kind] = score
        return scores
