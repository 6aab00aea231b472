"""The same job on a Ray cluster. Inputs and outputs travel as bytes, so no shared file system is needed."""

import itertools
import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import ray

from harmonize.batch.job import Job, Order, Outcome
from harmonize.batch.workers import DIED
from harmonize.errors import HarmonizeError
from harmonize.pipeline.stages import Scorer

_RETRIES = 2
_QUEUED_PER_ACTOR = 3


class _Actor:
    def __init__(self, job: Job, make_scorer: Callable[[], Scorer]) -> None:
        self._job, self._score = job, make_scorer()

    def process(self, orders: list[Order]) -> list[Outcome]:
        return self._job.process(orders, self._score)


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
        # Held for the whole run: a restarting actor needs its arguments again, and Ray would have freed them.
        self._arguments = [ray.put(job), ray.put(make_scorer)]
        self._job, self._actors = job, [actor.remote(*self._arguments) for _ in range(count)]

    def run(self, chunks: Iterable[list[Order]]) -> Iterator[list[Outcome]]:
        sent: deque[tuple[Any, list[Order], Any]] = deque()
        try:
            for actor, orders in zip(itertools.cycle(self._actors), chunks):
                sent.append((actor, orders, actor.process.remote(orders)))
                if len(sent) >= _QUEUED_PER_ACTOR * len(self._actors):
                    yield self._collect(*sent.popleft())
            while sent:
                yield self._collect(*sent.popleft())
        finally:
            ray.shutdown()

    def _collect(self, actor: Any, orders: list[Order], result: Any, is_retry: bool = False) -> list[Outcome]:
        """A chunk that has used up Ray's retries goes again file by file, so that it costs only the culprit."""
        try:
            return ray.get(result)
        except ray.exceptions.RayError as error:
            if getattr(error, "actor_init_failed", False):
                why = str(error).strip().splitlines()[-1]
                raise HarmonizeError("no_cluster", f"a Ray actor cannot run harmonize: {why}") from None
            if is_retry:
                return [self._job.failure(orders[0].source, DIED)]
        return [self._collect(actor, [order], actor.process.remote([order]), is_retry=True)[0] for order in orders]
