"""Worker processes.

On a CPU each worker runs every stage on one thread, the networks included. With an accelerator the
workers send their model inputs here, and this process scores those of all workers together.
"""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from multiprocessing.connection import Connection, wait

from harmonize.batch.job import Job, Order, Outcome
from harmonize.errors import HarmonizeError, Problem
from harmonize.pipeline.isolation import isolating_faults
from harmonize.pipeline.stages import ModelInputs, Scorer, Scores

DIED = Problem("worker_died", "the process analysing this file died, perhaps for lack of memory")
# How many chunks, for each worker, may be finished while an earlier one is not.
_LEAD = 4
# The job, and what makes a worker's own scorer if it is to have one.
_Setup = tuple[Job, Callable[[], Scorer] | None]


def can_fork() -> bool:
    """Forking shares the torch that is already imported, but only Linux does it safely."""
    return sys.platform == "linux"


def most_workers() -> int:
    """Windows waits on at most 63 handles at once, and Python needs some of them."""
    return 60 if sys.platform == "win32" else sys.maxsize


@dataclass
class _Chunk:
    orders: list[Order]
    outcomes: dict[int, Outcome] = field(default_factory=dict)


@dataclass
class _Worker:
    process: multiprocessing.process.BaseProcess
    # The chunk it is busy with, and which of its orders.
    assignment: tuple[_Chunk, range] | None = None


def _serve(pipe: Connection, inherited: list[Connection], setup: _Setup | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for other in inherited:  # Or no worker would see the end of its pipe when the parent is killed.
        other.close()

    def ask_parent(inputs: Sequence[ModelInputs]) -> list[Scores]:
        pipe.send(("score", inputs))
        if isinstance(answer := pipe.recv(), Exception):
            raise answer
        return answer

    with suppress(EOFError, ConnectionError):
        job, make_scorer = setup or pipe.recv()
        # Taken before torch is imported, because the parent can serve no other worker until it has been sent.
        orders = pipe.recv()
        try:
            score = _own_scorer(make_scorer) if make_scorer else ask_parent
            while True:
                pipe.send(("done", job.process(orders, score)))
                orders = pipe.recv()
        except HarmonizeError as error:
            pipe.send(("failed", error))


def _own_scorer(make_scorer: Callable[[], Scorer]) -> Scorer:
    """No file is to blame for a failure here, and the next worker would fare no better."""
    try:
        return make_scorer()
    except (ImportError, OSError) as error:
        raise HarmonizeError("no_worker", f"a worker cannot load the models: {error}; try fewer --jobs") from None


class Workers:
    """`make_scorer`, if given, is called in each worker; otherwise `score` serves them all."""

    def __init__(self, job: Job, count: int, score: Scorer | None, make_scorer: Callable[[], Scorer] | None) -> None:
        self._job, self._count, self._score, self._make_scorer = job, count, score, make_scorer
        self._workers: dict[Connection, _Worker] = {}
        self._waiting: deque[tuple[_Chunk, range]] = deque()

    def run(self, chunks: Iterable[list[Order]]) -> Iterator[list[Outcome]]:
        remaining, unfinished = iter(chunks), deque[_Chunk]()
        try:
            while True:
                while (
                    len(unfinished) < _LEAD * self._count
                    and len(self._waiting) < self._count
                    and (orders := next(remaining, None)) is not None
                ):
                    unfinished.append(_Chunk(orders))
                    if orders:
                        self._waiting.append((unfinished[-1], range(len(orders))))
                self._hand_out()
                if not unfinished:
                    return
                if len(unfinished[0].outcomes) < len(unfinished[0].orders):
                    self._listen()
                else:
                    yield [outcome for _, outcome in sorted(unfinished.popleft().outcomes.items())]
        finally:
            for pipe in list(self._workers):
                self._dismiss(pipe)

    def _start(self, count: int) -> list[Connection]:
        forks, setup, pipes = can_fork(), (self._job, self._make_scorer), []
        context = multiprocessing.get_context("fork") if forks else multiprocessing.get_context("spawn")
        for _ in range(count):
            ours, theirs = context.Pipe()
            arguments = (theirs, [ours, *self._workers], setup) if forks else (theirs, [], None)
            process = context.Process(target=_serve, args=arguments, daemon=True)
            process.start()
            theirs.close()
            self._workers[ours] = _Worker(process)
            pipes.append(ours)
        # As an argument, the job's megabytes would make each spawn wait until the one before it had started up.
        for pipe in () if forks else pipes:
            with suppress(ConnectionError):
                pipe.send(setup)
        return pipes

    def _dismiss(self, pipe: Connection) -> _Worker:
        worker = self._workers.pop(pipe)
        worker.process.kill()
        worker.process.join()
        pipe.close()
        return worker

    def _hand_out(self) -> None:
        idle = [pipe for pipe, worker in self._workers.items() if not worker.assignment]
        idle += self._start(min(len(self._waiting) - len(idle), self._count - len(self._workers)))
        for pipe in idle[: len(self._waiting)]:
            chunk, rows = self._workers[pipe].assignment = self._waiting.popleft()
            with suppress(ConnectionError):  # Listening finds out that it died.
                pipe.send([chunk.orders[row] for row in rows])

    def _listen(self) -> None:
        requests: dict[Connection, Sequence[ModelInputs]] = {}
        ready = wait(list(self._workers))
        for pipe, worker in [entry for entry in self._workers.items() if entry[0] in ready]:
            try:
                kind, content = pipe.recv()
            except EOFError, OSError:
                self._recover(self._dismiss(pipe))
                continue
            if kind == "failed":
                raise content
            if kind == "score":
                requests[pipe] = content
            elif worker.assignment:
                chunk, rows = worker.assignment
                chunk.outcomes.update(zip(rows, content, strict=True))
                worker.assignment = None
        if requests:
            answers = isolating_faults(self._score_together, list(requests.values()), lambda _, error: error)
            for pipe, answer in zip(requests, answers, strict=True):
                with suppress(ConnectionError):
                    pipe.send(answer)

    def _score_together(self, requests: Sequence[Sequence[ModelInputs]]) -> list[list[Scores] | Exception]:
        assert self._score
        scores = iter(self._score([entry for inputs in requests for entry in inputs]))
        return [list(islice(scores, len(inputs))) for inputs in requests]

    def _recover(self, worker: _Worker) -> None:
        """Its files are tried again one at a time, so that only the one that kills a worker is lost."""
        if worker.assignment:
            chunk, rows = worker.assignment
            if len(rows) > 1:
                self._waiting.extendleft((chunk, range(row, row + 1)) for row in reversed(rows))
            else:
                chunk.outcomes[rows[0]] = self._job.failure(chunk.orders[rows[0]].source, DIED)
