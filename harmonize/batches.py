"""Feeding a network in batches, on whatever device it is on."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from harmonize.errors import HarmonizeError

Item = TypeVar("Item")
Output = TypeVar("Output")


def in_batches(
    model: nn.Module,
    items: Sequence[Item],
    batch_size: int,
    gather: Callable[[Sequence[Item]], list[np.ndarray]],
    run: Callable[..., Output],
) -> Iterator[Output]:
    """`run` on what `gather` makes of each batch of items; the batch is halved when memory runs out."""
    device = next(model.parameters()).device
    on_cuda = device.type == "cuda"
    done = 0
    while done < len(items):
        batch = items[done : done + batch_size]
        inputs = [torch.from_numpy(array) for array in gather(batch)]
        try:
            # From pinned memory the copy returns at once, and overlaps the work still queued on the GPU.
            inputs = [
                (tensor.pin_memory() if on_cuda else tensor).to(device, non_blocking=on_cuda) for tensor in inputs
            ]
            with torch.autocast("cuda", torch.float16, enabled=on_cuda):
                output = run(*inputs)
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise HarmonizeError("out_of_memory", f"{device} has too little free memory") from None
            batch_size = len(batch) // 2
            continue
        yield output
        done += len(batch)
