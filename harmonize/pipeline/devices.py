"""Choosing a device, and finding out whether it works."""

import os
import warnings
from collections.abc import Callable
from functools import cache

import torch

from harmonize.errors import HarmonizeError

Warn = Callable[[str], None]
AUTOMATIC = (None, "auto")
# The process that first used an accelerator. A fork of it must not touch one: CUDA raises, and Metal aborts.
_owner: int | None = None


def choose_device(name: str | None, warn: Warn) -> torch.device:
    """A device that has been seen to compute."""
    # torch warns at length of an old driver or card; `give_up` has one line for it.
    with warnings.catch_warnings(action="ignore"):
        device = _first_available() if name in AUTOMATIC else _named(str(name))
        fault = None if device.type == "cpu" else _try_out(device)
    return give_up(device, fault, name, warn) if fault else device


def give_up(device: torch.device, fault: str, name: str | None, warn: Warn) -> torch.device:
    """The CPU stands in for a device that we chose, but never for one that the user named."""
    reason = fault.strip().partition("\n")[0].partition(". ")[0]
    if name not in AUTOMATIC:
        raise HarmonizeError("bad_device", f"device {name!r} does not work here: {reason}; try the device cpu")
    warn(f"using the CPU, because {device} does not work here: {reason}")
    return torch.device("cpu")


def fault_of_fork() -> str | None:
    if _owner in (None, os.getpid()):
        return None
    return "a forked process cannot use its parent's GPU, though a spawned one can"


@cache
def guard_forks() -> None:
    """OpenMP's threads do not survive a fork, and a child that waited for them would wait for ever."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 runs in hardware; emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _first_available() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")


def _named(name: str) -> torch.device:
    kind, _, index = name.partition(":")
    if kind not in ("cpu", "cuda", "mps") or not (index.isdecimal() or name == kind):
        raise HarmonizeError("bad_device", f"unknown device {name!r}; use cpu, cuda, cuda:N or mps")
    if kind == "cpu":
        return torch.device(kind)
    if int(index or 0) >= getattr(torch, kind).device_count():
        raise HarmonizeError("bad_device", f"device {name!r} is not available here")
    return torch.device(kind, int(index)) if index else torch.device(kind)


def _try_out(device: torch.device) -> str | None:
    """torch calls a card available even if it is full, or too old for every kernel of this build."""
    global _owner
    if fault := fault_of_fork():
        return fault
    _owner = os.getpid()
    try:
        square = torch.ones(64, 64, device=device)
        (square @ square).sum().item()
    # Beside RuntimeError, torch raises AssertionError and DeferredCudaCallError here.
    except Exception as error:
        return str(error) or type(error).__name__
    return None
