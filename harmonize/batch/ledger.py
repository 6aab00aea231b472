"""The SQLite file that remembers what was analysed into an output folder, and whose each output is.

Its exclusive lock is also what keeps two runs on one folder apart. Paths are stored as bytes, since file
names need not be text.
"""

import itertools
import json
import os
import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harmonize.errors import HarmonizeError
from harmonize.reports.summary import Summary

_FORMAT = 1
_QUIET_ATTEMPTS = 10
_TABLES = f"""
CREATE TABLE IF NOT EXISTS inputs (source BLOB UNIQUE, fingerprint TEXT, summary TEXT, sizes TEXT);
CREATE TABLE IF NOT EXISTS reports (source BLOB PRIMARY KEY, packed BLOB);
CREATE TABLE IF NOT EXISTS outputs (name BLOB PRIMARY KEY, source BLOB, sha256 TEXT, run INTEGER) WITHOUT ROWID;
PRAGMA user_version = {_FORMAT};
"""


class Entry(NamedTuple):
    fingerprint: str
    summary: Summary
    sizes: dict[str, int]  # of each output, by its name within the folder


class Owner(NamedTuple):
    source: str
    sha256: str | None
    in_this_run: bool


class Ledger:
    def __init__(self, path: str, on_wait: Callable[[], None]) -> None:
        self._run = int.from_bytes(os.urandom(7))
        self._db = _connect(path, on_wait)
        if self._db.execute("PRAGMA user_version").fetchone()[0] > _FORMAT:
            self._db.close()
            raise HarmonizeError(
                "newer_format", f"{path} was written by a newer harmonize; upgrade to add to this folder"
            )
        self._db.executescript(_TABLES)

    def entry(self, source: str) -> Entry | None:
        row = self._db.execute(
            "SELECT fingerprint, summary, sizes FROM inputs WHERE source = ?", [os.fsencode(source)]
        ).fetchone()
        return row and _entry(*row)

    def entries(self) -> Iterator[Entry]:
        return (
            _entry(*row) for row in self._db.execute("SELECT fingerprint, summary, sizes FROM inputs ORDER BY rowid")
        )

    def packed_report(self, source: str) -> bytes:
        return self._db.execute("SELECT packed FROM reports WHERE source = ?", [os.fsencode(source)]).fetchone()[0]

    def record(self, source: str, entry: Entry, packed_report: bytes) -> None:
        key = os.fsencode(source)
        self._db.execute(
            "INSERT INTO inputs VALUES (?, ?, ?, ?) ON CONFLICT (source) DO UPDATE"
            " SET fingerprint = excluded.fingerprint, summary = excluded.summary, sizes = excluded.sizes",
            [key, entry.fingerprint, json.dumps(entry.summary), json.dumps(entry.sizes)],
        )
        self._db.execute("REPLACE INTO reports VALUES (?, ?)", [key, packed_report])
        self._db.commit()

    def forget(self, source: str) -> None:
        for table in ("inputs", "reports"):
            self._db.execute(f"DELETE FROM {table} WHERE source = ?", [os.fsencode(source)])

    def owner(self, name: str) -> Owner | None:
        row = self._db.execute("SELECT source, sha256, run FROM outputs WHERE name = ?", [os.fsencode(name)]).fetchone()
        return row and Owner(os.fsdecode(row[0]), row[1], row[2] == self._run)

    def claim(self, names: list[str], source: str, sha256: str | None) -> None:
        """Committed before any of the files is written, so that a killed run still knows them as its own."""
        key = os.fsencode(source)
        self._db.executemany(
            "REPLACE INTO outputs VALUES (?, ?, ?, ?)", [(os.fsencode(name), key, sha256, self._run) for name in names]
        )
        self._db.execute("UPDATE inputs SET fingerprint = '' WHERE source = ?", [key])
        self._db.commit()

    def close(self) -> None:
        self._db.close()


def _entry(fingerprint: str, summary: str, sizes: str) -> Entry:
    return Entry(fingerprint, Summary(*json.loads(summary)), json.loads(sizes))


def _connect(path: str, on_wait: Callable[[], None]) -> sqlite3.Connection:
    for attempt in itertools.count():
        db = sqlite3.connect(path, timeout=0)
        try:
            db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL;"
                "PRAGMA journal_mode = WAL; BEGIN EXCLUSIVE; COMMIT"
            )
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
