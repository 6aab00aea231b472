"""Where a job runs: in this process, in workers, or on Ray."""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from harmonize import progress
from harmonize.batch.job import Job
from harmonize.batch.process_setup import load_networks, usable_cores
from harmonize.batch.run import Executor
from harmonize.batch.workers import Workers, can_fork, most_workers
from harmonize.errors import HarmonizeError
from harmonize.pipeline.plan import Plan
from harmonize.pipeline.sources import CHUNK_FILES
from harmonize.pipeline.stages import ModelInputs, Scorer, Scores

if TYPE_CHECKING:
    from harmonize.pipeline.networks import Networks

# Fewer files than this are done before a worker would have paid for its start. A spawned one imports torch anew.
_FILES_PER_FORKED_WORKER, _FILES_PER_SPAWNED_WORKER = 4, 64
# Starting a GPU takes about two seconds, in which each core would have scored this many files.
_FILES_PER_CORE_FOR_GPU = 100


def _cpu_scorer(plan: Plan, batch_size: int | None) -> Scorer:
    return load_networks(plan, "cpu", batch_size).score


def _score_for_all(networks: Networks, cores: int, inputs: Sequence[ModelInputs]) -> list[Scores]:
    if networks.device.type == "cpu":  # The GPU has failed along the way, and one thread would hold up every worker.
        import torch

        torch.set_num_threads(cores)
    return networks.score(inputs)


def choose_executor(
    job: Job,
    files: int,
    device: str | None,
    jobs: int | None,
    batch_size: int | None,
    ray: str | None = None,
    quiet: bool = False,
) -> tuple[Executor, int]:
    """The executor, and how many files to give it at a time."""
    warn = (lambda _: None) if quiet else progress.warn
    cores = jobs or usable_cores()
    if device in (None, "auto"):
        device = "cpu" if files < _FILES_PER_CORE_FOR_GPU * min(cores, usable_cores()) else None
    if ray:
        try:
            from harmonize.batch.ray_cluster import Cluster
        except ModuleNotFoundError:
            raise HarmonizeError(
                "missing_extra", "--ray needs the ray extra: pip install '.[ray]' in a clone of harmonize"
            ) from None
        count = max(min(jobs or files, math.ceil(files / CHUNK_FILES)), 1)
        return Cluster(ray, job, count, device, batch_size, warn).run, CHUNK_FILES

    forks = can_fork()
    count = min(cores, most_workers(), files // (_FILES_PER_FORKED_WORKER if forks else _FILES_PER_SPAWNED_WORKER))
    chunk_files = min(CHUNK_FILES, math.ceil(files / max(count, 1) / 2))
    in_workers = partial(_cpu_scorer, job.plan, batch_size)
    if count > 1 and device == "cpu" and not forks:  # Importing torch here would only keep the workers waiting.
        return Workers(job, count, None, in_workers).run, chunk_files
    networks = load_networks(job.plan, device, batch_size, warn)
    if count <= 1:
        return partial(job.in_this_process, score=networks.score), CHUNK_FILES
    if networks.device.type == "cpu":
        return Workers(job, count, None, in_workers).run, chunk_files
    return Workers(job, count, partial(_score_for_all, networks, count), None).run, chunk_files
