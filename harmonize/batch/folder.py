"""An output folder: where each input's files go, and who may replace what."""

import contextlib
import errno
import functools
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable
from typing import Concatenate, ParamSpec, TypeVar

from harmonize.batch.inputs import STDIN, Inputs
from harmonize.batch.job import Job, Order, Outcome
from harmonize.batch.ledger import Entry, Ledger
from harmonize.errors import HarmonizeError, Problem, describe
from harmonize.pipeline.sources import Source
from harmonize.reports import FORMATS
from harmonize.reports.summary import render_summary
from harmonize.store.atomic import write_atomically

SUMMARY, INDEX = "summary.csv", "index.html"
_STATE = ".harmonize"
_THE_FOLDER_ITSELF = ""
# These would fail every later file in the same way, so they end the run.
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG, errno.EIO)
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _explained(
    method: Callable[Concatenate["OutputFolder", _Arguments], _Result],
) -> Callable[Concatenate["OutputFolder", _Arguments], _Result]:
    """A folder that cannot be written becomes one clear error."""

    def attempt(folder: "OutputFolder", /, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        try:
            return method(folder, *arguments, **options)
        except (OSError, sqlite3.Error, zlib.error) as error:
            why = describe(error) if isinstance(error, OSError) else f"{error} ({_STATE}/ledger.sqlite)"
            raise HarmonizeError("cannot_write", f"cannot write to {folder.path}: {why}") from None

    return attempt


class OutputFolder:
    def __init__(self, path: str, inputs: Inputs, job: Job, force: bool, on_wait: Callable[[], None]) -> None:
        self.path, self._root, self._job, self._force = path, inputs.root, job, force
        self._real_path = os.path.realpath(path)
        self._scratch = os.path.join(path, _STATE, "partial")
        suffixes = (*(known.suffix for known in FORMATS.values()), SUMMARY)
        self._inputs_at_risk = {
            os.path.realpath(name) for name in inputs.paths if name.lower().endswith(suffixes) or os.path.islink(name)
        }
        self._open(inputs, on_wait)

    @_explained
    def _open(self, inputs: Inputs, on_wait: Callable[[], None]) -> None:
        os.makedirs(os.path.join(self.path, _STATE), exist_ok=True)
        self._ledger = Ledger(os.path.join(self.path, _STATE, "ledger.sqlite"), on_wait)
        self._overviews = [SUMMARY]
        try:
            if "html" in self._job.formats and (inputs.is_collection or self._ledger.owner(INDEX)):
                self._overviews.append(INDEX)
            self._claim(self._overviews, _THE_FOLDER_ITSELF, None)
        except BaseException:
            self._ledger.close()
            raise

    def _names(self, source: Source) -> dict[str, str]:
        stem = "stdin" if source.name == STDIN else os.path.relpath(source.name or "", self._root).removesuffix(".mid")
        names = {name: stem + FORMATS[name].suffix for name in self._job.formats}
        return {name: f"{stem}.mid.html" if file == INDEX else file for name, file in names.items()}

    def _identity(self, source: Source) -> str:
        """Relative to this folder, so that moving a project with its outputs changes nothing."""
        if source.name == STDIN:
            return f"\0{source.sha256}"
        folder, name = os.path.split(source.name or "")
        return os.path.join(_relative_folder(os.path.abspath(folder), self._real_path), name)

    def order(self, source: Source) -> Order:
        return Order(source, {name: os.path.join(self.path, file) for name, file in self._names(source).items()})

    @_explained
    def finished(self, order: Order) -> Outcome | None:
        """The earlier outcome, if the content, checkpoints and options are the same and its files are whole."""
        identity = self._identity(order.source)
        entry = self._ledger.entry(identity)
        if (
            not entry
            or entry.summary.status == "error"
            or (entry.fingerprint, entry.summary.sha256) != (self._job.fingerprint, order.source.sha256)
        ):
            return None
        try:
            sizes = {
                name: os.path.getsize(os.path.join(self.path, name)) for name in self._names(order.source).values()
            }
        except OSError:
            return None
        if sizes != entry.sizes:
            return None
        report = json.loads(zlib.decompress(self._ledger.packed_report(identity)))
        # The same file may have been reached by another path this time.
        report |= {"file": order.source.name, "outputs": list(order.paths.values())}
        return Outcome(entry.summary._replace(file=report["file"]), json.dumps(report).encode() + b"\n", resumed=True)

    @_explained
    def store(self, order: Order, outcome: Outcome) -> Outcome:
        """Write the outcome's files and record it. What comes back is a failure if they could not be written."""
        identity, sizes = self._identity(order.source), {}
        names = self._names(order.source)
        try:
            if outcome.files:
                self._claim(list(names.values()), identity, order.source.sha256)
            for name, content in outcome.files.items():
                os.makedirs(os.path.dirname(order.paths[name]), exist_ok=True)
                write_atomically(order.paths[name], content, self._scratch)
                sizes[names[name]] = len(content)
        except HarmonizeError as error:
            outcome = self._job.failure(order.source, error.problem)
        except OSError as error:
            if error.errno in _FATAL:
                raise
            outcome = self._job.failure(
                order.source, Problem("cannot_write", f"cannot write its outputs: {describe(error)}")
            )
        self._ledger.record(identity, Entry(self._job.fingerprint, outcome.summary, sizes), outcome.packed_report)
        return outcome

    def _claim(self, names: list[str], identity: str, sha256: str | None) -> None:
        displaced = set()
        for name in names:
            path, owner = os.path.join(self.path, name), self._ledger.owner(name)
            if self._inputs_at_risk and os.path.realpath(path) in self._inputs_at_risk:
                raise HarmonizeError("output_is_input", f"{path} is one of the inputs; choose another --out")
            if (owner and owner.source == identity) or not os.path.lexists(path):
                continue
            if owner and owner.in_this_run:
                raise HarmonizeError(
                    "output_exists", f"{path} was just written for another input; rename one of the two"
                )
            moved = (
                owner and owner.sha256 == sha256 and not os.path.lexists(os.path.join(self._real_path, owner.source))
            )
            if not (self._force or moved):
                raise HarmonizeError(
                    "output_exists", f"{path} comes from another source; use --force to replace it, or another --out"
                )
            if owner:
                displaced.add(owner.source)
        for source in displaced:
            self._ledger.forget(source)
        self._ledger.claim(names, identity, sha256)

    def _write_overview(self, name: str, content: Iterable[bytes]) -> None:
        write_atomically(os.path.join(self.path, name), content, self._scratch)

    @_explained
    def close(self) -> None:
        with contextlib.closing(self._ledger):
            self._write_overview(SUMMARY, render_summary(entry.summary for entry in self._ledger.entries()))
            if INDEX in self._overviews:
                from harmonize.reports.page_index import render_index

                rows = (
                    (entry.summary, next((name for name in entry.sizes if name.endswith(".html")), None))
                    for entry in self._ledger.entries()
                )
                self._write_overview(INDEX, render_index(rows))


@functools.lru_cache(maxsize=64)
def _relative_folder(folder: str, start: str) -> str:
    real = os.path.realpath(folder)
    return os.path.relpath(real, start) if os.path.splitdrive(real)[0] == os.path.splitdrive(start)[0] else real
