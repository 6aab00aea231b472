"""A fault on one input must not cost the others that share its batch."""

from collections.abc import Callable, Iterable, Sequence

from harmonize.errors import HarmonizeError


def isolating_faults[Item, Result](
    run: Callable[[Sequence[Item]], Iterable[Result]],
    items: Sequence[Item],
    failure: Callable[[Item, Exception], Result],
) -> list[Result]:
    """`run` on all the items at once, or else on one at a time. A HarmonizeError is about the whole run."""
    try:
        return list(run(items))
    except HarmonizeError:
        raise
    except Exception as error:
        if len(items) == 1:
            return [failure(items[0], error)]
    return [result for item in items for result in isolating_faults(run, [item], failure)]
