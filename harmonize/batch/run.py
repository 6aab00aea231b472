"""A whole run: inputs in, outcomes out, in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator

from harmonize.batch.inputs import Inputs
from harmonize.batch.job import Order, Outcome
from harmonize.batch.recording import Recorder
from harmonize.pipeline.sources import in_chunks

# Turns each chunk of orders, which may be empty, into its outcomes.
Executor = Callable[[Iterable[list[Order]]], Iterator[list[Outcome]]]


def run_batch(
    inputs: Inputs | list[str], execute: Executor, recorder: Recorder | None, resume: bool, chunk_files: int
) -> Generator[Outcome]:
    """With a `recorder`, each outcome's files are written before it is given."""
    looked_up = (
        recorder.order(source, position, resume) if recorder else (Order(source, {}), None)
        for position, source in (inputs if isinstance(inputs, Inputs) else Inputs(inputs)).sources()
    )
    under_way: deque[list[tuple[Order, Outcome | None]]] = deque()

    def chunks() -> Iterator[list[Order]]:
        for chunk in in_chunks(looked_up, lambda entry: len(entry[0].source.data), chunk_files):
            under_way.append(chunk)
            yield [order for order, earlier in chunk if not earlier]

    for outcomes in execute(chunks()):
        fresh = iter(outcomes)
        for order, earlier in under_way.popleft():
            yield earlier or (recorder.store(order, next(fresh)) if recorder else next(fresh))
