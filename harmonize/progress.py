"""Progress bars and log lines on stderr."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console

from harmonize.reports.text import printable

_REFRESH_SECONDS = 0.1


def plain_console(file: TextIO | None = None) -> Console:
    """Prints strings as they are, by default on stderr, so that a name is never read as markup."""
    return Console(file=file, stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


_console = plain_console()


def log(line: str) -> None:
    _console.print(printable(line))


def warn(message: str) -> None:
    log(f"warning: {message}")


@contextmanager
def progress_bar(
    title: str, total: int | None, completed: int = 0, shown: bool = True
) -> Iterator[Callable[..., None]]:
    """Gives a function that advances the bar by one, and may show a note beside it."""
    if not (shown and _console.is_terminal):
        yield lambda note="": None
        return
    from rich.progress import MofNCompleteColumn, Progress, TextColumn

    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[note]}", markup=False))
    with Progress(*columns, console=_console, transient=True, auto_refresh=False, redirect_stdout=False) as progress:
        task, drawn = progress.add_task(title, total=total, completed=completed, note=""), 0.0

        # It is redrawn from here, because a process with a drawing thread cannot fork safely.
        def advance(note: str = "") -> None:
            nonlocal drawn
            due = time.monotonic() - drawn > _REFRESH_SECONDS
            progress.update(task, advance=1, note=note, refresh=due)
            drawn = time.monotonic() if due else drawn

        yield advance


def tracked[Item](items: Sequence[Item], title: str) -> Iterator[Item]:
    with progress_bar(title, len(items)) as advance:
        for item in items:
            yield item
            advance()
