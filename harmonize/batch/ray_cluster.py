"""The same job on a Ray cluster. Inputs and outputs travel as bytes, so no shared file system is needed.

Work goes only to actors that have started. Ray keeps one that finds no room waiting without end, and
would do the same to one that it restarts, so a dead actor is replaced from here instead.
"""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayError, RayTaskError

from harmonize.batch.job import Job, Order, Outcome
from harmonize.batch.process_setup import load_networks
from harmonize.batch.workers import DIED
from harmonize.errors import HarmonizeError

_QUEUED_PER_ACTOR = 3
# How long to wait for room on the cluster before saying so, and before giving up.
_QUIET_SECONDS, _PATIENT_SECONDS = 15, 120


class Seat(NamedTuple):
    """What an actor takes beside its CPU, and the device that it then uses."""

    gpu_share: float
    device: str | None


def plan_seats(nodes: list[dict[str, float]], free_gpus: float, count: int, device: str | None) -> list[Seat]:
    """A seat for each CPU, up to `count`. The CPUs of a node share that node's GPUs, and come first."""
    needs_gpu = (device or "").startswith("cuda")
    uses_gpus = needs_gpu or (device is None and free_gpus >= 1)
    seats: list[Seat] = []
    for node in nodes:
        if uses_gpus and (gpus := node.get("GPU")) and (cpus := min(int(node.get("CPU", 0)), count - len(seats))):
            seats += [Seat(1 / math.ceil(cpus / gpus), device)] * cpus
    if needs_gpu and not seats:
        raise HarmonizeError("bad_device", f"device {device!r} is not available: no node of the cluster has a GPU")
    if not needs_gpu:
        # At least one, which makes a cluster that scales from nothing start a node.
        cpus = max(min(sum(int(node.get("CPU", 0)) for node in nodes), count), 1)
        seats += [Seat(0, device or "cpu")] * (cpus - len(seats))
    return seats


class _Actor:
    def start(self, job: Job, device: str | None, batch_size: int | None) -> list[str]:
        """Gives its warnings, since nobody reads an actor's output."""
        warnings: list[str] = []
        self._job, self._score = job, load_networks(job.plan, device, batch_size, warnings.append).score
        return warnings

    def process(self, orders: list[Order]) -> list[Outcome]:
        return self._job.process(orders, self._score) if orders else []


class Cluster:
    def __init__(
        self,
        address: str,
        job: Job,
        count: int,
        device: str | None,
        batch_size: int | None,
        warn: Callable[[str], None],
    ) -> None:
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise HarmonizeError(
                "no_cluster", f"cannot reach a Ray cluster at {address}: {str(error).partition(chr(10))[0]}"
            ) from None
        self._job, self._shared_job, self._batch_size, self._warn = job, ray.put(job), batch_size, warn
        self._actor_class: Any = ray.remote(num_cpus=1)(_Actor)
        self._seats: dict[Any, Seat] = {}
        self._starting: dict[Any, Any] = {}  # Actors, by the result of their `start`.
        self._queued: dict[Any, int] = {}  # For each actor that has started, its chunks not yet collected.
        self._said: set[str] = set()
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        for seat in plan_seats(nodes, ray.available_resources().get("GPU", 0), count, device):
            self._request(seat)

    def run(self, chunks: Iterable[list[Order]]) -> Iterator[list[Outcome]]:
        sent: deque[tuple[Any, list[Order], Any]] = deque()
        try:
            for orders in chunks:
                actor = self._least_busy()
                self._queued[actor] += 1
                sent.append((actor, orders, actor.process.remote(orders)))
                while sent and len(sent) >= _QUEUED_PER_ACTOR * len(self._queued):
                    yield self._collect(*sent.popleft())
            while sent:
                yield self._collect(*sent.popleft())
        finally:
            ray.shutdown()

    def _request(self, seat: Seat) -> None:
        actor = self._actor_class.options(num_gpus=seat.gpu_share).remote()
        self._seats[actor] = seat
        self._starting[actor.start.remote(self._shared_job, seat.device, self._batch_size)] = actor

    def _least_busy(self) -> Any:
        self._admit(0)
        began = time.monotonic()
        while not self._queued:
            self._admit(1)
            if (waited := time.monotonic() - began) > _PATIENT_SECONDS and not self._queued:
                raise HarmonizeError(
                    "no_cluster",
                    f"the Ray cluster started no actor in {_PATIENT_SECONDS} s; `ray status` shows its load",
                )
            if waited > _QUIET_SECONDS and not self._queued:
                self._say("waiting for the Ray cluster to start an actor")
        return min(self._queued, key=self._queued.__getitem__)

    def _admit(self, seconds: float) -> None:
        """Takes in every actor that has started, after waiting so long for the first."""
        while self._starting and (ready := ray.wait(list(self._starting), timeout=seconds)[0]):
            actor, seconds = self._starting.pop(ready[0]), 0
            with self._surviving(actor):
                for warning in ray.get(ready[0]):
                    self._say(warning)
                self._queued[actor] = 0

    def _collect(self, actor: Any, orders: list[Order], result: Any) -> list[Outcome]:
        if actor in self._queued:
            self._queued[actor] -= 1
        with self._surviving(actor):
            return ray.get(result)
        return self._repeat(orders)

    def _repeat(self, orders: list[Order]) -> list[Outcome]:
        """A chunk that kills another actor goes again file by file, so that it costs only the culprit."""
        with self._surviving(actor := self._idle_actor()):
            return ray.get(actor.process.remote(orders))
        if len(orders) > 1:
            return [outcome for order in orders for outcome in self._repeat([order])]
        return [self._job.failure(orders[0].source, DIED)] if orders else []

    def _idle_actor(self) -> Any:
        """One that is alive and through with its queue, so that its death is the fault of what it gets next."""
        while True:
            with self._surviving(actor := self._least_busy()):
                ray.get(actor.process.remote([]))
                return actor

    @contextmanager
    def _surviving(self, actor: Any) -> Iterator[None]:
        """Ends the block and replaces the actor if it has died. An exception in a living one ends the run."""
        try:
            yield
        except RayError as error:
            if isinstance(error, RayTaskError) and isinstance(error.cause, HarmonizeError):
                raise error.cause from None
            if isinstance(error, RayTaskError) or getattr(error, "actor_init_failed", False):
                why = str(error).strip().splitlines()[-1]
                raise HarmonizeError("no_cluster", f"a Ray actor cannot run harmonize: {why}") from None
            if actor in self._seats:
                ray.kill(actor)
                self._queued.pop(actor, None)
                self._request(self._seats.pop(actor))

    def _say(self, warning: str) -> None:
        if warning not in self._said:
            self._said.add(warning)
            self._warn(warning)
