"""The SQLite file that remembers what was analysed into an output folder.

Paths are stored as bytes, since file names need not be text. Nothing is stored for good until `commit`.
"""

import contextlib
import itertools
import json
import os
import random
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from harmonize.batch.outputs import Output, folded
from harmonize.errors import HarmonizeError
from harmonize.reports.summary import Summary, summary_line

FORMAT = 2
# Stdin has no path, so each content stands for one: this, then its hash.
PIPED = "\0"
_QUIET_ATTEMPTS = 10
# A larger ledger takes too long to check on every run; damage to it shows when it is read.
_CHECKED_BYTES = 32 * 2**20
_PAGE = 1000
_TABLES = (
    "TABLE entries (id INTEGER PRIMARY KEY, path BLOB UNIQUE, sha256 TEXT, stem BLOB, position INTEGER, state TEXT,"
    " folded BLOB, file BLOB)",
    "INDEX by_content ON entries (sha256)",
    "INDEX by_stem ON entries (folded)",
    "INDEX by_file ON entries (file)",
    # The summary, ready to write: that is all that a small run does for the rest of a large folder.
    "TABLE lines (id INTEGER PRIMARY KEY, line BLOB)",
    "TABLE packed_reports (id INTEGER PRIMARY KEY, packed BLOB)",
    "TABLE facts (name TEXT PRIMARY KEY, value TEXT)",
)


@dataclass
class Entry:
    """One input."""

    path: str | None  # relative to the folder; None once another input has been moved onto it
    sha256: str | None = None
    stem: str | None = None  # its outputs' name without their suffixes
    position: int | None = None  # among the inputs of all shards
    summary: Summary | None = None
    settings: dict[str, str] = field(default_factory=dict)  # of each pass that its report holds
    outputs: dict[str, Output] = field(default_factory=dict)  # by format
    moved: bool = False  # since its report was written
    id: int | None = None


class DamagedError(Exception):
    pass


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, DamagedError | zlib.error) or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Ledger:
    def __init__(self, path: str, on_wait: Callable[[], None]) -> None:
        self.db = _connect(
            path,
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL;"
            "BEGIN EXCLUSIVE; COMMIT",
            on_wait,
        )
        try:
            self.format: int = self._value("PRAGMA user_version")
            if self.format > FORMAT:
                raise HarmonizeError(
                    "newer_format", f"{path} was written by a newer harmonize; upgrade to add to this folder"
                )
            if os.path.getsize(path) < _CHECKED_BYTES and self._value("PRAGMA quick_check(1)") != "ok":
                raise DamagedError
        except BaseException:
            self.db.close()
            raise

    def create_tables(self) -> None:
        """In one transaction with what then fills them, so that an interrupted upgrade starts afresh."""
        self.db.execute("BEGIN")
        for table in _TABLES:
            self.db.execute(f"CREATE {table}")
        self.db.execute(f"PRAGMA user_version = {FORMAT}")

    def entry(self, number: int) -> Entry:
        return next(self._entries("id = ?", number))

    def at(self, path: str) -> Entry | None:
        return next(self._entries("path = ?", os.fsencode(path)), None)

    def entries(self) -> Iterator[Entry]:
        return self._entries("1")

    def with_content(self, sha256: str | None) -> Iterator[Entry]:
        return self._entries("sha256 IS ?", sha256)

    def displaced(self) -> Iterator[Entry]:
        return self._entries("path IS NULL")

    def named_like(self, stem: str) -> list[Entry]:
        return list(self._entries("folded = ?", os.fsencode(folded(stem))))

    def has_inputs_below(self, folder: str) -> bool:
        start = os.fsencode(os.path.join(folder, ""))
        return bool(self._value("SELECT 1 FROM entries WHERE path > ? AND path < ?", start, start + b"\xff"))

    def has_other_row_for(self, file: str, entry: Entry) -> bool:
        return bool(self._value("SELECT 1 FROM entries WHERE file = ? AND id IS NOT ?", os.fsencode(file), entry.id))

    def positions(self) -> Iterator[tuple[int, int | None]]:
        """Each entry's id and position."""
        return self.db.execute("SELECT id, position FROM entries ORDER BY id")

    def last_id(self) -> int:
        return self._value("SELECT max(id) FROM entries") or 0

    def lines(self) -> Iterator[bytes]:
        rows = self.db.execute("SELECT line FROM lines ORDER BY id")
        while page := rows.fetchmany(_PAGE):
            yield b"".join([line for (line,) in page])

    def packed_report(self, entry: Entry) -> bytes | None:
        return self._value("SELECT packed FROM packed_reports WHERE id = ?", entry.id)

    def save(self, entry: Entry, packed_report: bytes | None = None) -> None:
        row = None
        if entry.summary and entry.path:
            report = entry.outputs.get("json") if entry.summary.status != "error" else None
            row = entry.summary = entry.summary._replace(
                report=report.name if report else None,
                name=entry.stem,
                path=None if entry.path.startswith(PIPED) else entry.path,
            )
        state = json.dumps([entry.summary, entry.settings, entry.outputs, entry.moved])
        names = (entry.path, entry.stem, entry.stem and folded(entry.stem), row.file if row else None)
        values = [*(name and os.fsencode(name) for name in names), entry.sha256, entry.position, state, entry.id]
        update = "UPDATE entries SET (path, stem, folded, file, sha256, position, state) = (?,?,?,?,?,?,?) WHERE id = ?"
        if entry.id is None or not self.db.execute(update, values).rowcount:
            insert = (
                "INSERT INTO entries (path, stem, folded, file, sha256, position, state, id) VALUES (?,?,?,?,?,?,?,?)"
            )
            entry.id = self.db.execute(insert, values).lastrowid
        if row:
            self.db.execute("REPLACE INTO lines VALUES (?, ?)", [entry.id, summary_line(row)])
        else:
            self.db.execute("DELETE FROM lines WHERE id = ?", [entry.id])
        if packed_report is not None:
            self.db.execute("REPLACE INTO packed_reports VALUES (?, ?)", [entry.id, packed_report])

    def forget(self, entry: Entry) -> None:
        for table in ("entries", "lines", "packed_reports"):
            self.db.execute(f"DELETE FROM {table} WHERE id = ?", [entry.id])

    def fact(self, name: str) -> Any:
        return _decoded(self._value("SELECT value FROM facts WHERE name = ?", name) or "null")

    def set_fact(self, name: str, value: Any) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    def commit(self) -> None:
        self.db.commit()

    def roll_back(self) -> None:
        self.db.rollback()

    def close(self) -> None:
        self.db.close()

    def _value(self, query: str, *values: object) -> Any:
        row = self.db.execute(query, values).fetchone()
        return row and row[0]

    def _entries(self, condition: str, *values: object) -> Iterator[Entry]:
        """A page at a time, so that the caller may write meanwhile."""
        query = (
            "SELECT id, path, sha256, stem, position, CAST(state AS BLOB) FROM entries"
            f" WHERE {condition} AND id > ? ORDER BY id LIMIT {_PAGE}"
        )
        last = 0
        while True:
            page = self.db.execute(query, [*values, last]).fetchall()
            yield from itertools.starmap(_entry, page)
            if len(page) < _PAGE:
                return
            last = page[-1][0]


def _decoded(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise DamagedError from None


def _entry(
    number: int, path: bytes | None, sha256: str | None, stem: bytes | None, position: int | None, state: bytes
) -> Entry:
    summary, settings, outputs, moved = _decoded(state)
    return Entry(
        None if path is None else os.fsdecode(path),
        sha256,
        None if stem is None else os.fsdecode(stem),
        position,
        summary and Summary(*summary),
        settings,
        {name: Output(*output) for name, output in outputs.items()},
        moved,
        number,
    )


def hold_lock(path: str, on_wait: Callable[[], None]) -> sqlite3.Connection:
    """Keeps other runs out until it is closed, even while the ledger itself is being replaced."""
    with open(path, "wb"):  # Empty, it cannot be damaged.
        pass
    return _connect(path, "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE", on_wait)


def discard(path: str) -> None:
    for suffix in ("", "-wal"):
        with contextlib.suppress(FileNotFoundError):
            os.replace(path + suffix, f"{path}.damaged{suffix}")


def _connect(path: str, locking: str, on_wait: Callable[[], None]) -> sqlite3.Connection:
    for attempt in itertools.count():
        db = sqlite3.connect(path, timeout=0)
        try:
            db.executescript(locking)
            break
        except sqlite3.Error as error:
            # Closing drops the shared lock; two waiting runs that each kept theirs would wait for ever.
            db.close()
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
        if attempt == _QUIET_ATTEMPTS:
            on_wait()
        time.sleep(random.uniform(0.05, 0.15))
    return db
