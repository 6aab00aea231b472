"""Readying a process to run the networks."""

import gc
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from harmonize import progress
from harmonize.pipeline.memory import keep_freed_memory
from harmonize.pipeline.plan import Plan

if TYPE_CHECKING:
    from harmonize.pipeline.networks import Networks


def usable_cores() -> int:
    cores = os.process_cpu_count() or 1
    try:  # A container's CPU quota does not show in the affinity mask.
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except OSError, ValueError:
        return cores


def load_networks(
    plan: Plan, device: str | None, batch_size: int | None, warn: Callable[[str], None] = progress.warn
) -> Networks:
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
