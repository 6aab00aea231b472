"""Feeding a network in batches, on whatever device it is on."""

import re
from collections.abc import Callable, Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import nn

from harmonize.errors import HarmonizeError

# Only CUDA's own allocator raises OutOfMemoryError. MPS, cuBLAS and the CPU raise a plain RuntimeError.
_NO_MEMORY = re.compile("out of memory|Invalid buffer size|ALLOC_FAILED|can't allocate memory|not enough memory")
# For each network that has run out of memory, the batch size to which it came down.
_limits: WeakKeyDictionary[nn.Module, int] = WeakKeyDictionary()


def is_out_of_memory(error: RuntimeError) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or bool(_NO_MEMORY.search(str(error)))


def wants_few_shapes(device: torch.device) -> bool:
    """MPS compiles, and keeps, a graph for every shape of tensor that it meets."""
    return device.type not in ("cpu", "cuda")


def padded_length(length: int, model: nn.Module) -> int:
    """How long to make a batch of sequences whose longest has this length."""
    return 1 << (length - 1).bit_length() if wants_few_shapes(next(model.parameters()).device) else length


def in_batches[Item, Output](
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
        count = min(len(items) - done, batch_size, _limits.get(model, batch_size))
        if wants_few_shapes(device):
            count = 2 ** (count.bit_length() - 1)
        batch = items[done : done + count]
        inputs = [torch.from_numpy(array) for array in gather(batch)]
        try:
            # From pinned memory the copy returns at once, and overlaps the work still queued on the GPU.
            inputs = [
                (tensor.pin_memory() if on_cuda else tensor).to(device, non_blocking=on_cuda) for tensor in inputs
            ]
            with torch.autocast("cuda", torch.float16, enabled=on_cuda):
                output = run(*inputs)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            if count == 1:
                raise HarmonizeError("out_of_memory", f"{device} has too little free memory") from None
            _limits[model] = count // 2
            continue
        yield output
        done += count
