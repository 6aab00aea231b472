"""A ledger of format 1, as release 0.1.0 wrote it, becomes one of today's."""

import itertools
import json
import os
import zlib
from collections.abc import Callable
from typing import Any

from harmonize.batch.ledger import Entry, Ledger
from harmonize.batch.outputs import INDEX, SUMMARY, Digest, Output, digest_at, digest_of, split_name
from harmonize.batch.places import Places
from harmonize.batch.rebuilding import derived_files, with_report
from harmonize.reports.summary import Summary, summary_line
from harmonize.reports.text import csv_bytes

_COLUMNS = 12
# A run writes an input's files within milliseconds; some file systems count in steps of two seconds.
_WRITTEN_TOGETHER_SECONDS = 2


def upgrade(folder: str, ledger: Ledger, places: Places, tell: Callable[[str], None]) -> None:
    tell(f"Upgrading the ledger of {folder}")
    db = ledger.db
    db.execute("CREATE INDEX outputs_by_source ON outputs (source)")
    summary_digest = Digest([csv_bytes([Summary._fields[:_COLUMNS]])])
    finished = db.execute(
        "SELECT source, summary, sizes, packed FROM inputs LEFT JOIN reports USING (source) ORDER BY inputs.rowid"
    )
    cut_short = db.execute(
        "SELECT DISTINCT source, NULL, '{}', NULL FROM outputs"
        " WHERE length(source) AND source NOT IN (SELECT source FROM inputs)"
    )
    for source, row, sizes, packed in itertools.chain(finished, cut_short):
        entry, report = Entry(os.fsdecode(source)), zlib.decompress(packed) if packed else None
        claims = db.execute("SELECT name, sha256 FROM outputs WHERE source = ?", [source]).fetchall()
        entry.sha256 = claims[0][1] if claims else None
        if row:
            summary = Summary(*json.loads(row))
            summary_digest.add(summary_line(summary, _COLUMNS))
            entry.sha256 = summary.sha256
            entry.summary = with_report(summary, report)._replace(file=places.distinct_file(summary.file, entry))
        _take_outputs(folder, ledger, entry, [os.fsdecode(name) for name, _ in claims], json.loads(sizes), report)
        ledger.save(entry, packed)
    ledger.set_fact(SUMMARY, Output(SUMMARY, str(summary_digest)) if _was_claimed(db, SUMMARY) else None)
    if _was_claimed(db, INDEX):
        ledger.set_fact(INDEX, Output(INDEX, digest_at(os.path.join(folder, INDEX)) or ""))
    for table in ("inputs", "reports", "outputs"):
        db.execute(f"DROP TABLE {table}")


def _was_claimed(db: Any, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM outputs WHERE name = ?", [os.fsencode(name)]).fetchall())


def _take_outputs(
    folder: str, ledger: Ledger, entry: Entry, names: list[str], sizes: dict[str, int], report: bytes | None
) -> None:
    """Runs from different folders gave one input several stems. It keeps the last, and the others stay taken."""
    by_stem: dict[str, dict[str, str]] = {}
    for name in sorted({*names, *sizes}, key=lambda name: (name not in sizes, name)):
        if parts := split_name(name):
            by_stem.setdefault(parts[0], {})[parts[1]] = name
    for stem, files in by_stem.items():
        if entry.stem is not None:
            ledger.save(Entry(None, None, stem, outputs={key: Output(name) for key, name in files.items()}))
            continue
        derived = derived_files(report) if report and sizes else {}
        digests = {files[key]: digest_of(derived[key]) for key in derived if key in files and files[key] in sizes}
        for name in _unchanged(folder, list(files.values()), sizes) - set(digests):
            digests[name] = digest_at(os.path.join(folder, name)) or ""
        entry.stem, entry.outputs = stem, {key: Output(name, digests.get(name, "")) for key, name in files.items()}


def _unchanged(folder: str, names: list[str], sizes: dict[str, int]) -> set[str]:
    """Format 1 kept only sizes, and only of the last run's files. So a file must also be as old as its fellows."""
    found = {name: os.stat(path) for name in names if os.path.isfile(path := os.path.join(folder, name))}
    last_run = {name: status.st_mtime for name, status in found.items() if name in sizes}
    if len(last_run) == 1 and os.path.exists(summary := os.path.join(folder, SUMMARY)):
        last_run[SUMMARY] = os.path.getmtime(summary)
    sized = {name for name in _oldest(last_run) if name in found and found[name].st_size == sizes[name]}
    first_run = _oldest({name: status.st_mtime for name, status in found.items()})
    return sized | (first_run - set(sizes) if len(first_run) > 1 else set())


def _oldest(times: dict[str, float]) -> set[str]:
    return {name for name, time in times.items() if time <= min(times.values()) + _WRITTEN_TOGETHER_SECONDS}
