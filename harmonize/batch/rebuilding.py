"""A lost ledger, made again from the folder's summary and reports.

They do not say which options a run had, so nothing counts as done. Nor do they say what harmonize wrote, so an output
counts as the user's unless it can be derived from its report, or the next analysis gives the same bytes.
"""

import csv
import json
import os
import shutil
import typing
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from harmonize.batch.ledger import PIPED, Entry, Ledger
from harmonize.batch.outputs import (
    INDEX,
    STATE,
    SUMMARY,
    Digest,
    Output,
    digest_at,
    digest_of,
    file_name,
    place_for_outdated,
)
from harmonize.batch.passes import pack
from harmonize.batch.places import Places
from harmonize.pipeline.sources import read_source
from harmonize.reports import FORMATS
from harmonize.reports.summary import Summary, summarise, summary_line
from harmonize.reports.text import csv_bytes, path_cell
from harmonize.results import Analysis

_FIRST_COLUMNS = Summary._fields[:12]
_INDEX_TITLE = b"harmonize results"
# What reading a file that only looks like a report may raise.
_NO_REPORT = (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError, msgspec.ValidationError)


def rebuild(folder: str, ledger: Ledger, places: Places, tell: Callable[[str], None]) -> None:
    reports = dict(_reports(folder))
    stem_of = {identity: stem for stem, identity in reports.items()}
    written = Digest()
    for row in _rows(os.path.join(folder, SUMMARY), written):
        stem = os.path.normpath(row.name) if row.name else stem_of.get((row.file, row.sha256))
        if stem and (os.path.isabs(stem) or os.pardir in stem.split(os.sep)):
            stem = None
        # The summary escapes odd characters, and the file system does not.
        if stem not in reports and (row.file, row.sha256) in stem_of and row.report:
            stem = stem_of[row.file, row.sha256]
        _restore(folder, ledger, places, stem, row, has_report=reports.pop(stem or "", None) is not None)
    for stem in reports:
        _restore(folder, ledger, places, stem, None, has_report=True)
    if count := ledger.last_id():
        tell(f"warning: the ledger of {folder} was missing or damaged; rebuilt it with {count:,} inputs")
    if count or str(written) != digest_of(b""):
        ledger.set_fact(SUMMARY, Output(SUMMARY, str(written)))
        # A cell that the user corrected cannot be told from ours.
        if os.path.isfile(summary := os.path.join(folder, SUMMARY)):
            shutil.copyfile(summary, place_for_outdated(folder, SUMMARY, None))
    if count and os.path.isfile(index := os.path.join(folder, INDEX)):
        with open(index, "rb") as file:
            if _INDEX_TITLE in file.read(2**16):
                ledger.set_fact(INDEX, Output(INDEX, digest_at(index) or ""))


def with_report(row: Summary, report: bytes | None) -> Summary:
    """The row, with the columns that only its report can fill."""
    try:
        filled = summarise(msgspec.convert(json.loads(report or b""), Analysis))
    except _NO_REPORT:
        return row
    return Summary._make(new if old is None else old for old, new in zip(row, filled, strict=True))


def derived_files(report: bytes) -> dict[str, bytes]:
    """The outputs that hold nothing but what the report does, as the release that made the report wrote them."""
    try:
        chords = json.loads(report)["chords"]
        return {"json": report} | ({"csv": _chords_csv(chords), "lab": _lab(chords)} if chords else {})
    except _NO_REPORT:
        return {"json": report}


def _chords_csv(chords: list[dict[str, Any]]) -> bytes:
    def cell(value: Any) -> Any:
        is_list = isinstance(value, list)
        return " ".join(item if isinstance(item, str) else item["symbol"] for item in value) if is_list else value

    return csv_bytes([chords[0], *(map(cell, chord.values()) for chord in chords)])


def _lab(chords: list[dict[str, Any]]) -> bytes:
    lines, reached = [], 0.0
    for chord in chords:
        for end, label in ((chord["start_seconds"], "N"), (chord["end_seconds"], chord["harte"])):
            if end > reached:
                lines.append(f"{reached:.4f}\t{end:.4f}\t{label}\n")
                reached = end
    return "".join(lines).encode()


def _rows(path: str, written: Digest) -> Iterator[Summary]:
    """`written` takes in the file as harmonize would have written these rows."""
    if not os.path.isfile(path):
        return
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.DictReader(file)
        try:
            columns = [name for name in Summary._fields if name in (reader.fieldnames or ())]
            if not set(_FIRST_COLUMNS) <= set(columns):
                return
            written.add(csv_bytes([columns]))
            for cells in reader:
                if row := _typed(cells):
                    written.add(summary_line(row, len(columns)))
                    yield row
        except csv.Error:
            return


def _typed(cells: dict[str, str]) -> Summary | None:
    values: dict[str, Any] = {}
    for name, annotation in Summary.__annotations__.items():
        kind, *optional = typing.get_args(annotation) or [annotation]
        try:
            values[name] = kind(text) if (text := cells.get(name) or "") or not optional else None
        except ValueError:
            values[name] = None
    is_row = (
        values["file"]
        and values["status"] in ("ok", "empty", "error")
        and "\0" not in "".join(map(str, values.values()))
    )
    return Summary(**values) if is_row else None


def _reports(folder: str) -> Iterator[tuple[str, tuple[str, str | None]]]:
    """The stem of each report that was written into this very folder, with its `file` cell and hash."""
    suffix = FORMATS["json"].suffix
    for place, folders, names in os.walk(folder):
        if place != folder and (STATE in folders or SUMMARY in names):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name != STATE)
        for name in sorted(names):
            if name.endswith(suffix):
                stem = os.path.relpath(os.path.join(place, name), folder).removesuffix(suffix)
                if found := _read_report(folder, stem):
                    yield stem, (path_cell(found[0].file or ""), found[0].sha256)


def _read_report(folder: str, stem: str) -> tuple[Analysis, bytes, str] | None:
    """With its bytes, and the folder as that run was given it."""
    name = file_name(stem, "json")
    try:
        if not os.path.isfile(path := os.path.join(folder, name)):
            return None
        with open(path, "rb") as file:
            content = file.read()
        analysis = msgspec.convert(json.loads(content), Analysis)
    except _NO_REPORT:
        return None
    given = next((path.removesuffix(name) for path in analysis.outputs if path.endswith(os.sep + name)), None)
    return (analysis, content, given) if given and analysis.file and analysis.sha256 else None


def _restore(
    folder: str, ledger: Ledger, places: Places, stem: str | None, row: Summary | None, has_report: bool
) -> None:
    found = _read_report(folder, stem) if stem and has_report else None
    report, given_folder, derived = None, None, {}
    if found:
        analysis, report, given_folder = found
        stated = summarise(analysis)
        # A run that was killed leaves reports that are newer than the summary.
        if not row or row.sha256 != stated.sha256:
            row = stated._replace(path=row.path if row else None)
        derived = derived_files(report)
        if not _is_as_written(folder, stem or "", derived, stated, row):
            del derived["json"]
        row = with_report(row, report)._replace(file=stated.file)
    if not row:
        return
    entry = Entry(_path(row, given_folder, ledger, places), row.sha256)
    if entry.path:
        entry.summary = row._replace(file="-" if row.file == "(stdin)" else places.distinct_file(row.file, entry))
    else:  # A second set of one input's outputs stays, and keeps its names taken.
        entry.sha256, derived = None, {}
    if stem and not places.holder_of(stem, entry):
        entry.stem = stem
        for key in FORMATS:
            name = file_name(stem, key, places.ignores_case)
            if os.path.lexists(os.path.join(folder, name)):
                entry.outputs[key] = Output(name, digest_of(derived[key]) if key in derived else "")
    ledger.save(entry, report and pack(report))


def _is_as_written(folder: str, stem: str, derived: dict[str, bytes], stated: Summary, row: Summary) -> bool:
    """An edit shows as another layout, or as a report that contradicts its row or its chords.csv."""
    report, name = derived["json"], file_name(stem, "json")
    if json.dumps(json.loads(report)).encode() + b"\n" != report:
        return False
    chords_csv = digest_at(os.path.join(folder, file_name(stem, "csv")))
    same_row = all(getattr(stated, column) == getattr(row, column) for column in ("key", "p_human", "verdict"))
    if same_row and ("csv" not in derived or chords_csv in (None, digest_of(derived["csv"]))):
        return True
    # Either side may be the edited one. A report that is older than the last run is taken as ours, and a copy kept.
    path, summary = os.path.join(folder, name), os.path.join(folder, SUMMARY)
    if not os.path.exists(summary) or os.path.getmtime(path) > os.path.getmtime(summary):
        return False
    shutil.copyfile(path, place_for_outdated(folder, name, stated.sha256))
    return True


def _path(row: Summary, given_folder: str | None, ledger: Ledger, places: Places) -> str | None:
    """Where the input is, or None if it has a row already. One that is not found will be known by its content."""
    if row.file in ("-", "(stdin)"):
        guesses = [f"{PIPED}{row.sha256}"]
    elif row.path:
        guesses = [places.path_of(places.absolute(row.path))]
    else:
        guesses = [places.path_of(row.file)]
        if given_folder and not os.path.isabs(given_folder) and not os.path.isabs(row.file):
            guesses.insert(0, places.path_of(places.absolute(os.path.relpath(row.file, given_folder))))
        # Another song may have the guessed path, and would take this one's place.
        guesses = [path for path in guesses if read_source(places.absolute(path)).sha256 == row.sha256]
    unknown = os.path.join(STATE, "unknown", str(ledger.last_id() + 1), os.path.basename(row.file))
    return next((path for path in guesses or [unknown] if not ledger.at(path)), None)
