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
from multiprocessing.connection import Connection, wait

from harmonize.batch.job import Job, Order, Outcome
from harmonize.errors import Problem
from harmonize.pipeline.stages import ModelInputs, Scorer, Scores

DIED = Problem("worker_died", "the process analysing this file died, perhaps for lack of memory")
# How many chunks, for each worker, may be finished while an earlier one is not.
_LEAD = 4


@dataclass
class _Chunk:
    orders: list[Order]
    outcomes: dict[int, Outcome] = field(default_factory=dict)


@dataclass
class _Worker:
    process: multiprocessing.process.BaseProcess
    # The chunk it is busy with, and which of its orders.
    assignment: tuple[_Chunk, range] | None = None


def _serve(pipe: Connection, inherited: list[Connection], job: Job, make_scorer: Callable[[], Scorer] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for other in inherited:  # Or no worker would see the end of its pipe when the parent is killed.
        other.close()

    def ask_parent(inputs: Sequence[ModelInputs]) -> list[Scores]:
        pipe.send(("score", inputs))
        return pipe.recv()

    score = make_scorer() if make_scorer else ask_parent
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(("done", job.process(pipe.recv(), score)))


class Workers:
    """`make_scorer`, if given, is called in each worker; otherwise `score` serves them all."""

    def __init__(self, job: Job, count: int, score: Scorer, make_scorer: Callable[[], Scorer] | None) -> None:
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

    def _start(self) -> Connection:
        # Forking shares the torch that is already imported; other systems cannot fork safely.
        context = (
            multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
        )
        ours, theirs = context.Pipe()
        inherited = [ours, *self._workers] if sys.platform == "linux" else []
        process = context.Process(target=_serve, args=(theirs, inherited, self._job, self._make_scorer), daemon=True)
        process.start()
        theirs.close()
        self._workers[ours] = _Worker(process)
        return ours

    def _dismiss(self, pipe: Connection) -> _Worker:
        worker = self._workers.pop(pipe)
        worker.process.kill()
        worker.process.join()
        pipe.close()
        return worker

    def _hand_out(self) -> None:
        idle = [pipe for pipe, worker in self._workers.items() if not worker.assignment]
        while self._waiting and (idle or len(self._workers) < self._count):
            pipe = idle.pop() if idle else self._start()
            chunk, rows = self._workers[pipe].assignment = self._waiting.popleft()
            with suppress(ConnectionError):  # Listening finds out that it died.
                pipe.send([chunk.orders[row] for row in rows])

    def _listen(self) -> None:
        requests: dict[Connection, Sequence[ModelInputs]] = {}
        ready = wait(list(self._workers))
        for pipe, worker in [entry for entry in self._workers.items() if entry[0] in ready]:
            try:
                kind, content = pipe.recv()
            except (EOFError, OSError):
                self._recover(self._dismiss(pipe))
                continue
            if kind == "score":
                requests[pipe] = content
            elif worker.assignment:
                chunk, rows = worker.assignment
                chunk.outcomes.update(zip(rows, content, strict=True))
                worker.assignment = None
        if requests:
            scores = iter(self._score([entry for inputs in requests.values() for entry in inputs]))
            for pipe, inputs in requests.items():
                with suppress(ConnectionError):
                    pipe.send([next(scores) for _ in inputs])

    def _recover(self, worker: _Worker) -> None:
        """Its files are tried again one at a time, so that only the one that kills a worker is lost."""
        if worker.assignment:
            chunk, rows = worker.assignment
            if len(rows) > 1:
                self._waiting.extendleft((chunk, range(row, row + 1)) for row in reversed(rows))
            else:
                chunk.outcomes[rows[0]] = self._job.failure(chunk.orders[rows[0]].source, DIED)
