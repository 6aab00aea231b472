"""Several output folders as one, as if a single run had written it."""

import math
import os
from collections.abc import Callable, Generator
from dataclasses import replace
from typing import NamedTuple

from harmonize.batch.folder import File, OutputFolder, Result
from harmonize.batch.ledger import PIPED, Entry
from harmonize.batch.outputs import INDEX, STATE, SUMMARY, State, digest_of, state_of
from harmonize.batch.overviews import recorded
from harmonize.batch.passes import add_to, add_to_row, pack, passes_of, unpack
from harmonize.errors import HarmonizeError
from harmonize.reports.report_json import json_line
from harmonize.results import Analysis


class Merged(NamedTuple):
    file: str
    kept: list[str]  # outputs that the user has changed in the folder that is merged into
    error: str | None = None


def folders_to_merge(paths: list[str], out: str) -> list[str]:
    """Each once, and not the one that they are merged into."""
    for path in paths:
        if not any(os.path.exists(os.path.join(path, name)) for name in (STATE, SUMMARY)):
            raise HarmonizeError("no_inputs", f"{path} is not an output folder of harmonize")
    distinct = {os.path.realpath(path): path for path in paths}
    return [path for real, path in distinct.items() if real != os.path.realpath(out)]


class Merge:
    """One folder is open at a time, since an array job may leave thousands."""

    def __init__(self, paths: list[str], target: OutputFolder, tell: Callable[[str], None]) -> None:
        self._paths, self._target, self._tell = paths, target, tell
        found: list[tuple[float, int, int]] = []
        for index, path in enumerate(paths):
            with self._open(path) as source, source.explained():
                positions = source.ledger.positions()
                found += [(math.inf if position is None else position, index, number) for number, position in positions]
                if recorded(source.ledger, INDEX):
                    target.claim_overview(INDEX)
        self.count = len(found)
        # Rows are in the order of their ids, which for shards is the order of the whole collection.
        self._ids: list[dict[int, int]] = [{} for _ in paths]
        for new_id, (_, index, number) in enumerate(sorted(found), target.ledger.last_id() + 1):
            self._ids[index][number] = new_id

    def _open(self, path: str) -> OutputFolder:
        return OutputFolder(path, self._tell, only_read=True)

    def inputs(self) -> Generator[Merged]:
        """Each once it is stored."""
        for path, ids in zip(self._paths, self._ids, strict=True):
            with self._open(path) as source:
                for number, new_id in ids.items():
                    with source.explained():
                        entry = source.ledger.entry(number)
                        packed = source.ledger.packed_report(entry)
                        report, files = unpack(packed) if packed else None, _files(source, entry)
                    if not (entry.path and entry.summary):
                        for output in (entry.outputs[key] for key in files):
                            self._tell(f"warning: left {os.path.join(path, output.name)}, which belongs to no input")
                        continue
                    if not entry.path.startswith(PIPED):
                        entry.path = self._target.places.path_of(source.places.absolute(entry.path))
                    with self._target.explained():
                        merged = self._add(replace(entry, id=new_id), report, files)
                    yield merged

    def _add(self, given: Entry, report: Analysis | None, files: dict[str, File]) -> Merged:
        target, row, settings = self._target, given.summary, given.settings
        assert given.path and row
        entry = target.ledger.at(given.path) or Entry(given.path, given.sha256, position=given.position, id=given.id)
        if given.stem:
            target.places.name(entry, given.stem, insists=False)
        held: set[str] = set()
        if entry.summary and entry.sha256 == given.sha256 and "error" not in (entry.summary.status, row.status):
            held, settings = set(entry.outputs), entry.settings | settings
            passes = passes_of(report) if report else set()
            row = add_to_row(entry.summary, row, passes)
            if "harmony" not in passes and "html" in held:
                files.pop("html", None)
            if packed := target.ledger.packed_report(entry):
                report = add_to(unpack(packed), report) if report else unpack(packed)
        line = b""
        if report:
            outputs = target.paths_of(entry, () if report.error else {*files, *held})
            line = json_line(replace(report, outputs=tuple(outputs.values())))
            if "json" in outputs and not ("json" in files and files["json"].digest is not None):
                files["json"] = File(line, "")
        result = Result(row, pack(line) if line else None, settings, files)
        try:
            keeps_row = row.status == "error" and (entry.summary or not files)
            kept = (target.store_failure if keeps_row else target.store)(entry, result)
        except HarmonizeError as error:
            return Merged(row.file, [], error.message)
        return Merged(row.file, kept)


def _files(folder: OutputFolder, entry: Entry) -> dict[str, File]:
    files = {}
    for key, output in entry.outputs.items():
        if os.path.isfile(path := os.path.join(folder.path, output.name)):
            with open(path, "rb") as file:
                content = file.read()
            state = state_of(output, digest_of(content))
            recipe = "" if state is State.OUTDATED else output.recipe
            files[key] = File(content, recipe, output.digest if state is State.CHANGED else None)
    return files
