"""A whole run: inputs in, outcomes out, in order."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator

from harmonize.batch.folder import OutputFolder
from harmonize.batch.inputs import STDIN
from harmonize.batch.job import Order, Outcome
from harmonize.pipeline.sources import in_chunks, read_source, read_stream

# Turns each chunk of orders, which may be empty, into its outcomes.
Executor = Callable[[Iterable[list[Order]]], Iterator[list[Outcome]]]


def run_batch(
    paths: list[str], execute: Executor, folder: OutputFolder | None, resume: bool, chunk_files: int
) -> Generator[Outcome, None, None]:
    """With a `folder`, each outcome's files are written before it is given."""

    def look_up(path: str) -> tuple[Order, Outcome | None]:
        source = read_stream(STDIN, sys.stdin.buffer) if path == STDIN else read_source(path)
        order = folder.order(source) if folder else Order(source, {})
        return order, folder.finished(order) if folder and resume else None

    under_way: deque[list[tuple[Order, Outcome | None]]] = deque()

    def chunks() -> Iterator[list[Order]]:
        for chunk in in_chunks(map(look_up, paths), lambda entry: len(entry[0].source.data), chunk_files):
            under_way.append(chunk)
            yield [order for order, earlier in chunk if not earlier]

    for outcomes in execute(chunks()):
        fresh = iter(outcomes)
        for order, earlier in under_way.popleft():
            yield earlier or (folder.store(order, next(fresh)) if folder else next(fresh))
