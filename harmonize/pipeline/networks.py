"""The networks of a plan on one device."""

import warnings
from collections.abc import Sequence

import torch
from torch import nn

from harmonize.errors import HarmonizeError
from harmonize.pipeline.devices import Warn, choose_device, fault_of_fork, give_up, guard_forks
from harmonize.pipeline.plan import Plan
from harmonize.pipeline.stages import ModelInputs, Scores
from harmonize.store.checkpoints import Checkpoint
from harmonize.task import Task

# On a CPU, larger batches only fall out of its caches.
_BATCH_SIZES = {"cpu": 8, "cuda": 1024}
# Apple's GPUs take from the machine's own memory, which swaps long before torch reports that it has run out.
_SHARED_MEMORY_BATCH = 128


def load_network(task: Task, checkpoint: Checkpoint) -> nn.Module:
    # Building a network draws random weights, which must not move the caller's random state.
    with torch.random.fork_rng(devices=[]), checkpoint.interpreted():
        network, others = task.network(), task.stored()[1]
        tensors = checkpoint.tensors
        network.load_state_dict({name: torch.from_numpy(tensors[name]) for name in tensors.keys() - others.keys()})
    return network


class Networks:
    """`warn` is told when the CPU takes over from a device that was chosen automatically."""

    def __init__(
        self, plan: Plan, device: str | None = None, batch_size: int | None = None, warn: Warn = warnings.warn
    ) -> None:
        if batch_size is not None and batch_size < 1:
            raise HarmonizeError("bad_option", "the batch size must be at least 1")
        guard_forks()
        self._plan, self._asked_for, self._batch_size, self._warn = plan, device, batch_size, warn
        self._networks = self._load()
        self.device = choose_device(device, warn)
        try:
            for network in self._networks.values():
                network.to(self.device)
        except RuntimeError as error:
            self._retreat(str(error))

    def __reduce__(self) -> tuple[type, tuple]:
        """Another process builds its own, rather than being sent tensors of a device that it may lack."""
        return Networks, (self._plan, self._asked_for, self._batch_size, self._warn)

    def score(self, inputs: Sequence[ModelInputs]) -> list[Scores]:
        if self.device.type != "cpu" and (fault := fault_of_fork()):
            self._retreat(fault)
        try:
            return self._score(inputs, self._networks, self.device)
        except (RuntimeError, HarmonizeError) as error:
            if self.device.type == "cpu":
                raise
            fault = str(error)
        # If the CPU fails too, an input is to blame and the device is kept.
        scores = self._score(inputs, self._load(), torch.device("cpu"))
        self._retreat(fault)
        return scores

    def _load(self) -> dict[str, nn.Module]:
        return {
            kind: load_network(task, self._plan.checkpoints[kind]).eval().requires_grad_(False)
            for kind, task in self._plan.tasks.items()
        }

    def _retreat(self, fault: str) -> None:
        self.device = give_up(self.device, fault, self._asked_for, self._warn)
        # Nothing can be copied back from a device that has failed, and in a fork nothing may even be freed there.
        self._abandoned, self._networks = self._networks, self._load()

    def _score(
        self, inputs: Sequence[ModelInputs], networks: dict[str, nn.Module], device: torch.device
    ) -> list[Scores]:
        batch_size = self._batch_size or _BATCH_SIZES.get(device.type, _SHARED_MEMORY_BATCH)
        scores: list[Scores] = [{} for _ in inputs]
        for kind, task in self._plan.tasks.items():
            if rows := [row for row, entry in enumerate(inputs) if kind in entry]:
                found = task.score(networks[kind], [inputs[row][kind] for row in rows], batch_size)
                for row, score in zip(rows, found, strict=True):
                    scores[row][kind] = score
        return scores
