"""Readying a process to run the networks."""

import ctypes
import gc
import math
import os
import platform
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from harmonize import progress
from harmonize.pipeline.plan import Plan

if TYPE_CHECKING:
    from harmonize.pipeline.networks import Networks

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:  # A container's CPU quota does not show in the affinity mask.
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):
        return cores


def keep_freed_memory() -> None:
    """By default glibc hands each large array back to the system, and every layer then pays in page faults."""
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        libc.mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)


def load_networks(
    plan: Plan, device: str | None, batch_size: int | None, warn: Callable[[str], None] = progress.warn
) -> "Networks":
    keep_freed_memory()
    # Importing torch makes a great many objects that never die; the collector need not look at them.
    gc.disable()
    try:
        import torch

        from harmonize.pipeline.networks import Networks
    finally:
        gc.freeze()
        gc.enable()
    torch.set_num_threads(1)
    return Networks(plan, device, batch_size, warn)
