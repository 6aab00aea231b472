"""The two files that speak of a whole output folder: `summary.csv` and `index.html`."""

import itertools
import os
from collections.abc import Iterable, Iterator

from harmonize.batch.ledger import Ledger
from harmonize.batch.outputs import INDEX, STATE, SUMMARY, Digest, Output, State, digest_at, state_of
from harmonize.reports.summary import HEADER
from harmonize.store.atomic import write_atomically


def recorded(ledger: Ledger, name: str) -> Output | None:
    """None if harmonize has never written it."""
    found = ledger.fact(name)
    return found and Output(*found)


def write_overview(folder: str, ledger: Ledger, name: str, force: bool) -> str | None:
    """It must list every input, so one that the user has changed makes way for it. Returns where that one went."""
    path, earlier = os.path.join(folder, name), recorded(ledger, name) or Output(name)
    found = digest_at(path)
    is_changed = not force and state_of(earlier, found) is State.CHANGED
    kept, digest = _spare_name(path) if is_changed else None, Digest()

    def noted(blocks: Iterable[bytes]) -> Iterator[bytes]:
        yield from map(digest.add, blocks)
        if kept:
            os.rename(path, kept)
        ledger.set_fact(name, Output(name, str(digest), former="" if kept else found or ""))
        ledger.commit()

    content = {SUMMARY: _summary, INDEX: _index}[name](ledger)
    write_atomically(path, noted(content), os.path.join(folder, STATE, "partial"))
    ledger.set_fact(name, Output(name, str(digest)))
    ledger.commit()
    return kept


def _summary(ledger: Ledger) -> Iterator[bytes]:
    return itertools.chain([HEADER], ledger.lines())


def _index(ledger: Ledger) -> Iterator[bytes]:
    from harmonize.reports.page_index import render_index

    return render_index(
        (entry.summary, entry.outputs["html"].name if "html" in entry.outputs else None)
        for entry in ledger.entries()
        if entry.summary and entry.path
    )


def _spare_name(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    names = (f"{stem}.edited{f'-{number}' * (number > 1)}{suffix}" for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
