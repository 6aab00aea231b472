"""Choosing a device, and feeding a model on it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from harmonize.errors import HarmonizeError

Item = TypeVar("Item")
Output = TypeVar("Output")


def choose_device(name: str | None) -> torch.device:
    if name in (None, "auto"):
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda", "mps") or not (index.isdecimal() or name == kind):
        raise HarmonizeError("bad_device", f"unknown device {name!r}; use cpu, cuda, cuda:N or mps")
    if kind != "cpu" and int(index or 0) >= getattr(torch, kind).device_count():
        raise HarmonizeError("bad_device", f"device {name!r} is not available here")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 runs in hardware; emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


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
