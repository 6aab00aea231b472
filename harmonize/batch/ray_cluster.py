"""The same job on a Ray cluster. Inputs and outputs travel as bytes, so no shared file system is needed."""

import itertools
import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import ray

from harmonize.batch.job import Job, Outcome, Task
from harmonize.batch.workers import DIED
from harmonize.errors import HarmonizeError
from harmonize.stages import Scorer

_RETRIES = 2
_QUEUED_PER_ACTOR = 3


class _Actor:
    def __init__(self, job: Job, make_scorer: Callable[[], Scorer]) -> None:
        self._job, self._score = job, make_scorer()

    def process(self, tasks: list[Task]) -> list[Outcome]:
        return self._job.process(tasks, self._score)


class Cluster:
    def __init__(
        self, address: str, job: Job, count: int | None, make_scorer: Callable[[], Scorer], wants_gpu: bool
    ) -> None:
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise HarmonizeError(
                "no_cluster", f"cannot reach a Ray cluster at {address}: {str(error).partition(chr(10))[0]}"
            ) from None
        resources = ray.cluster_resources()
        cpus, gpus = int(resources.get("CPU", 0)), resources.get("GPU", 0) * wants_gpu
        count = max(min(count or cpus, cpus), 1)
        # Every core prepares files, so the actors share the GPUs.
        share = 1 / math.ceil(count / gpus) if gpus else 0
        actor: Any = ray.remote(num_cpus=1, num_gpus=share, max_restarts=-1, max_task_retries=_RETRIES)(_Actor)
        self._job, self._actors = job, [actor.remote(job, make_scorer) for _ in range(count)]

    def run(self, chunks: Iterable[list[Task]]) -> Iterator[list[Outcome]]:
        sent: deque[tuple[Any, list[Task], Any]] = deque()
        try:
            for actor, tasks in zip(itertools.cycle(self._actors), chunks):
                sent.append((actor, tasks, actor.process.remote(tasks)))
                if len(sent) >= _QUEUED_PER_ACTOR * len(self._actors):
                    yield self._collect(*sent.popleft())
            while sent:
                yield self._collect(*sent.popleft())
        finally:
            ray.shutdown()

    def _collect(self, actor: Any, tasks: list[Task], result: Any) -> list[Outcome]:
        try:
            return ray.get(result)
        except ray.exceptions.ActorDiedError as error:  # It restarts without limit, so it never started.
            raise HarmonizeError(
                "no_cluster", f"a Ray actor cannot run harmonize: {str(error).strip().splitlines()[-1]}"
            ) from None
        except ray.exceptions.RayError:
            if len(tasks) <= 1:
                return [self._job.failure(task.source, DIED) for task in tasks]
            return [outcome for task in tasks for outcome in self._collect(actor, [task], actor.process.remote([task]))]
