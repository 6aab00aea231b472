"""Where a job runs: in this process, in workers, or on Ray."""

import ctypes
import gc
import math
import os
import platform
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from harmonize.batch.job import Job
from harmonize.batch.run import Executor
from harmonize.batch.workers import Workers
from harmonize.errors import HarmonizeError
from harmonize.plan import Plan
from harmonize.stages import CHUNK_FILES, Scorer

if TYPE_CHECKING:
    from harmonize.networks import Networks

# Fewer files than this are done before workers would have paid for their start.
_FILES_PER_WORKER = 4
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


def load_networks(plan: Plan, device: str | None, batch_size: int | None) -> "Networks":
    keep_freed_memory()
    # Importing torch makes a great many objects that never die; the collector need not look at them.
    gc.disable()
    try:
        import torch

        from harmonize.networks import Networks
    finally:
        gc.freeze()
        gc.enable()
    torch.set_num_threads(1)
    return Networks(plan, device, batch_size)


def _scorer(plan: Plan, device: str | None, batch_size: int | None) -> Scorer:
    return load_networks(plan, device, batch_size).score


def choose_executor(
    job: Job, files: int, device: str | None, jobs: int | None, batch_size: int | None, ray: str | None = None
) -> tuple[Executor, int]:
    """The executor, and how many files to give it at a time."""
    if ray:
        try:
            from harmonize.batch.ray_cluster import Cluster
        except ModuleNotFoundError:
            raise HarmonizeError(
                "missing_extra", "--ray needs the ray extra: pip install '.[ray]' in a clone of harmonize"
            ) from None
        return Cluster(ray, job, jobs, partial(_scorer, job.plan, device, batch_size), device != "cpu").run, CHUNK_FILES
    networks = load_networks(job.plan, device, batch_size)
    count = min(jobs or usable_cores(), files // _FILES_PER_WORKER)
    if count <= 1:
        return partial(job.in_this_process, score=networks.score), CHUNK_FILES
    in_workers = partial(_scorer, job.plan, "cpu", batch_size) if networks.device.type == "cpu" else None
    return Workers(job, count, networks.score, in_workers).run, min(CHUNK_FILES, math.ceil(files / count / 2))
