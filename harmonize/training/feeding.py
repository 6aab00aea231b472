"""Training batches, which other processes draw ahead where a GPU would otherwise wait for them."""

import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from harmonize.batch.process_setup import usable_cores

# Each holds a copy of the pieces, and a container may have only 64 MB of shared memory for their batches.
_MOST_WORKERS = 2
Draw = Callable[[np.random.Generator], tuple[Any, Sequence[np.ndarray]]]


@dataclass(frozen=True)
class _Batches(Dataset):
    draw: Draw
    seeds: tuple[int, ...]

    def __getitem__(self, index: int) -> tuple[Any, list[Tensor]]:
        about, arrays = self.draw(np.random.default_rng([*self.seeds, index]))
        # Half precision halves what has to pass between processes.
        return about, [part.half() if part.is_floating_point() else part for part in map(torch.from_numpy, arrays)]


class Feed:
    """Each step's batch, which depends only on `seeds` and the step's number. Steps must be asked for in order."""

    def __init__(self, draw: Draw, seeds: tuple[int, ...], steps: int, device: torch.device, workers: int) -> None:
        self._batches, self._steps, self._device, self._workers = _Batches(draw, seeds), steps, device, workers
        self._ahead: Iterator[tuple[Any, list[Tensor]]] | None = None

    def __call__(self, step: int) -> tuple[Any, list[Tensor]]:
        if self._ahead is None:
            loader = DataLoader(
                self._batches,
                batch_size=None,
                sampler=range(step, self._steps),
                num_workers=self._workers,
                pin_memory=self._device.type == "cuda",
                worker_init_fn=_start_worker,
                generator=torch.Generator(),  # Starting a loader must not move the step's random state.
            )
            self._ahead = iter(loader)
        about, tensors = next(self._ahead)
        moved = (part.to(self._device, non_blocking=self._device.type == "cuda") for part in tensors)
        return about, [part.float() if part.is_floating_point() else part for part in moved]


def spare_workers(device: torch.device) -> int:
    return 0 if device.type == "cpu" else min(usable_cores() - 1, _MOST_WORKERS)


def _start_worker(_: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # After Ctrl-C the step is still finished.
