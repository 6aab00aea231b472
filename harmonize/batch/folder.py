"""An output folder: opening it, and who may replace what in it.

Every step is noted in the ledger before it touches a file, so that a killed run still knows its own files.
"""

import contextlib
import errno
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from types import TracebackType
from typing import NamedTuple, Self

from harmonize.batch.ledger import FORMAT, Entry, Ledger, discard, hold_lock, is_damage
from harmonize.batch.outputs import (
    INDEX,
    STATE,
    SUMMARY,
    Output,
    State,
    digest_at,
    digest_of,
    file_name,
    place_for_outdated,
    state_of,
)
from harmonize.batch.overviews import recorded, write_overview
from harmonize.batch.places import Places
from harmonize.errors import HarmonizeError, describe
from harmonize.reports import FORMATS
from harmonize.reports.summary import Summary
from harmonize.store.atomic import write_atomically

# These would fail every later file in the same way, so they end the run.
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG, errno.EIO)


class File(NamedTuple):
    content: bytes
    recipe: str
    # Only for a file that the user changed in another folder: of what harmonize had made.
    digest: str | None = None


class Result(NamedTuple):
    summary: Summary
    packed_report: bytes | None
    settings: dict[str, str]
    files: dict[str, File]  # by format


class OutputFolder:
    """Entering it waits for other runs, and leaving it writes the summary, however the run ends.

    `inputs` are never written to. A folder that is `only_read` keeps its summary as it is.
    """

    def __init__(
        self,
        path: str,
        tell: Callable[[str], None],
        force: bool = False,
        inputs: Iterable[str] = (),
        only_read: bool = False,
    ) -> None:
        self.path, self.force, self._tell = path, force, tell
        self._ledger_path, self._scratch = (os.path.join(path, STATE, name) for name in ("ledger.sqlite", "partial"))
        suffixes = (*(known.suffix for known in FORMATS.values()), SUMMARY)
        self._inputs_at_risk = {
            os.path.realpath(name) for name in inputs if name.lower().endswith(suffixes) or os.path.islink(name)
        }
        self._only_read, self._is_damaged = only_read, False
        self.overviews: list[str] = []

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as opened, self.explained():
            os.makedirs(os.path.join(self.path, STATE), exist_ok=True)
            opened.callback(hold_lock(os.path.join(self.path, STATE, "lock"), self._on_wait).close)
            opened.callback(lambda: discard(self._ledger_path) if self._is_damaged else None)
            try:
                self._open_ledger()
            except Exception as error:
                if not is_damage(error):
                    raise
                discard(self._ledger_path)
                self._open_ledger()
            opened.callback(self.ledger.close)
            if not self._only_read:
                self.claim_overview(SUMMARY)
                if recorded(self.ledger, INDEX) and os.path.lexists(os.path.join(self.path, INDEX)):
                    self.claim_overview(INDEX)
            self._opened = opened.pop_all()
        return self

    def _on_wait(self) -> None:
        self._tell(f"Waiting for another run to finish with {self.path}")

    def _open_ledger(self) -> None:
        self.ledger = Ledger(self._ledger_path, self._on_wait)
        try:
            self.places = Places(self.path, self.ledger, self.is_input)
            if self.ledger.format < FORMAT:
                from harmonize.batch.rebuilding import rebuild
                from harmonize.batch.upgrading import upgrade

                self.ledger.create_tables()
                (upgrade if self.ledger.format else rebuild)(self.path, self.ledger, self.places, self._tell)
            self.places.follow_the_folder()
            self.places.finish_moves()
        except BaseException:
            self.ledger.close()
            raise

    def __exit__(self, kind: object, failure: BaseException | None, traceback: TracebackType | None) -> None:
        with self._opened:
            if self._only_read or self._is_damaged:
                return
            # The first failure is the one to tell.
            is_second = isinstance(failure, Exception)
            with contextlib.suppress(HarmonizeError) if is_second else contextlib.nullcontext(), self.explained():
                try:
                    self._finish(is_whole=not failure)
                except KeyboardInterrupt:
                    self._finish(is_whole=False)
                    raise

    def _finish(self, is_whole: bool) -> None:
        if is_whole:
            self.ledger.commit()
        self.ledger.roll_back()
        self.places.finish_moves()
        for entry in self.ledger.displaced() if is_whole else ():
            if entry.sha256:
                self._set_aside(entry, list(entry.outputs))
                self.ledger.save(entry)
            if not any(os.path.lexists(os.path.join(self.path, held.name)) for held in entry.outputs.values()):
                self.ledger.forget(entry)
        self.ledger.commit()
        for name in self.overviews:
            if kept := write_overview(self.path, self.ledger, name, self.force):
                self._tell(f"warning: you changed {name}, so yours is now {kept}")

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        """A folder that cannot be written becomes one clear error."""
        try:
            yield
        except Exception as error:
            if is_damage(error):
                self._is_damaged = True
                why = "its ledger is damaged; run the command again, which rebuilds it"
            elif isinstance(error, sqlite3.Error):
                why = f"{error} ({STATE}/ledger.sqlite)"
            elif isinstance(error, OSError):
                why = _why(error)
            else:
                raise
            raise HarmonizeError("cannot_write", f"cannot write to {self.path}: {why}") from None

    def is_input(self, path: str) -> bool:
        return bool(self._inputs_at_risk) and os.path.realpath(path) in self._inputs_at_risk

    def claim_overview(self, name: str) -> None:
        if name not in self.overviews:
            path = os.path.join(self.path, name)
            self._refuse_input(path)
            if os.path.lexists(path) and not recorded(self.ledger, name):
                self._refuse_strangers(path)
            self.overviews.append(name)

    def _refuse_input(self, path: str) -> None:
        if self.is_input(path):
            raise HarmonizeError("output_is_input", f"{path} is one of the inputs; choose another --out")

    def _refuse_strangers(self, path: str) -> None:
        if not self.force:
            raise HarmonizeError(
                "output_exists", f"{path} comes from another source; use --force to replace it, or another --out"
            )

    def name_of(self, entry: Entry, format_name: str) -> str:
        held = entry.outputs.get(format_name)
        return held.name if held else file_name(entry.stem or "", format_name, self.places.ignores_case)

    def paths_of(self, entry: Entry, formats: Iterable[str]) -> dict[str, str]:
        """In the order of the formats' table."""
        wanted = set(formats)
        return {key: os.path.join(self.path, self.name_of(entry, key)) for key in FORMATS if key in wanted}

    def state(self, output: Output) -> State:
        return state_of(output, digest_at(os.path.join(self.path, output.name)))

    def store(self, entry: Entry, result: Result, spared: Iterable[str] = ()) -> list[str]:
        """Write its files and its row. Returns the files that the user has changed, which stay as they are.

        So do the `spared` formats, even by force. A HarmonizeError concerns this input alone.
        """
        try:
            writes, kept = self._plan(entry, result.files, set(spared))
            if writes:
                entry.settings = {}
                self.ledger.save(entry)
                self.ledger.commit()
            for key, path in writes.items():
                os.makedirs(os.path.dirname(path), exist_ok=True)
                write_atomically(path, result.files[key].content, self._scratch)
                # If what was there comes back, the user has put it back.
                entry.outputs[key] = entry.outputs[key]._replace(former="")
        except OSError as error:
            if error.errno in _FATAL:
                raise
            raise HarmonizeError("cannot_write", f"cannot write its outputs: {_why(error)}") from None
        summary = result.summary
        if summary.sha256 != entry.sha256:
            kept += self._set_aside(entry, [key for key in entry.outputs if key not in result.files])
        entry.summary = summary._replace(file=self.places.distinct_file(summary.file, entry))
        entry.sha256, entry.settings, entry.moved = summary.sha256, result.settings, False
        self.ledger.save(entry, result.packed_report or b"")
        self.ledger.commit()
        return kept

    def _plan(self, entry: Entry, files: dict[str, File], spared: set[str]) -> tuple[dict[str, str], list[str]]:
        """The path of each format that is to be written, and the paths that stay because the user changed them."""
        writes, kept, outputs = {}, [], {}
        for key, file in files.items():
            name, held = self.name_of(entry, key), entry.outputs.get(key)
            path, fresh = os.path.join(self.path, name), digest_of(file.content)
            found = digest_at(path)
            made = Output(name, fresh if file.digest is None else file.digest, file.recipe)
            is_changed = state_of(held or Output(name), found) is State.CHANGED
            if found == fresh:
                outputs[key] = made
            elif key in spared or (held and is_changed and not self.force):
                outputs[key] = made._replace(former=(held.former or held.digest) if held else "")
                kept += [path] * (key not in spared)
            else:
                self._refuse_input(path)
                if is_changed and not held:
                    self._refuse_strangers(path)
                writes[key], outputs[key] = path, made._replace(former=found or "")
        entry.outputs |= outputs
        return writes, kept

    def _set_aside(self, entry: Entry, formats: list[str]) -> list[str]:
        """Outputs of bytes that the input no longer holds would mislead, but may be all that is left of those."""
        kept = []
        for key in formats:
            name = entry.outputs[key].name
            path, state = os.path.join(self.path, name), self.state(entry.outputs[key])
            if state is State.CHANGED or self.is_input(path):
                kept.append(path)
                continue
            if state is not State.MISSING:
                os.replace(path, place_for_outdated(self.path, name, entry.sha256))
            del entry.outputs[key]
        return kept

    def store_failure(self, entry: Entry, result: Result) -> list[str]:
        """A failure replaces a row only where the input itself has changed."""
        earlier, summary = entry.summary, result.summary
        is_unread = summary.sha256 is None and summary.error_code != "too_large"
        was_good = earlier is not None and earlier.status != "error"
        if entry.sha256 and earlier and (is_unread or (was_good and summary.sha256 == entry.sha256)):
            self.ledger.commit()
            return []
        return self.store(entry, result)


def _why(error: OSError) -> str:
    name = error.filename2 or error.filename
    # Windows lets nobody replace a file that Excel has open.
    hint = (
        "; if another program has it open, close it" if isinstance(error, PermissionError) and error.filename2 else ""
    )
    return f"{name}: {describe(error)}{hint}" if name else describe(error)
