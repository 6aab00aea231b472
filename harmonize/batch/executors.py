"""Where a job runs: in this process, in workers, or on Ray."""

import math
from functools import partial

from harmonize.batch.job import Job
from harmonize.batch.process_setup import load_networks, usable_cores
from harmonize.batch.run import Executor
from harmonize.batch.workers import Workers
from harmonize.errors import HarmonizeError
from harmonize.pipeline.plan import Plan
from harmonize.pipeline.sources import CHUNK_FILES
from harmonize.pipeline.stages import Scorer

# Fewer files than this are done before workers would have paid for their start.
_FILES_PER_WORKER = 4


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
