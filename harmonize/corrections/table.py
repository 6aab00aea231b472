"""A table of chords as a spreadsheet saves it: corrections for `--chords`, and labels to evaluate or train on."""

import csv
import hashlib
import io
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from harmonize import limits
from harmonize.errors import HarmonizeError, describe
from harmonize.theory.pitch import parse_note

_HEADER = re.compile(r"start.seconds", re.IGNORECASE)
_GROUPED = re.compile(r"[0-9]{1,3}([,. '\u00a0\u202f][0-9]{3})+")
_NO_CHORD = re.compile(r"n(\.?c\.?)?|no chord", re.IGNORECASE)
_ACCIDENTALS = str.maketrans("♯♭", "#b")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by column, without those that are empty

    def text(self, column: str) -> str:
        return self.cells.get(column, "")

    def number(self, column: str) -> float | None:
        """Not negative, with a decimal point or comma. Only a tick may have its thousands set apart."""
        if not (text := self.text(column)):
            return None
        is_grouped = column.endswith("tick") and _GROUPED.fullmatch(text)
        try:
            value = float(re.sub(r"\D", "", text) if is_grouped else text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not 0 <= value < 2**53:
            raise ValueError(f"{column} is {text[:40]!r}; it takes a number of 0 or more, like 2.5")
        return value

    def note(self, column: str) -> int | None:
        return parse_note(text.translate(_ACCIDENTALS)) if (text := self.text(column)) else None

    @property
    def is_silence(self) -> bool:
        return bool(_NO_CHORD.fullmatch(self.text("symbol") or self.text("root") or self.text("quality")))


@dataclass(frozen=True, repr=False)
class Table:
    path: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]

    def __repr__(self) -> str:
        """The same for the same content, so that `--resume` notices an edit."""
        return hashlib.sha256(repr([row.cells for row in self.rows]).encode()).hexdigest()

    def problem(self, message: str, line: int | None = None) -> HarmonizeError:
        return HarmonizeError("bad_labels", f"{self.path}{f', line {line}' if line else ''}: {message}")

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """A ValueError becomes an error that names the line."""
        try:
            yield
        except ValueError as error:
            raise self.problem(str(error), line) from None

    def require(self, *columns: str) -> None:
        if missing := [name for name in columns if name not in self.columns]:
            raise self.problem(f"it needs a column named {missing[0]}")

    def check_fit(self, last_start: float, last_end: float, seconds: float) -> None:
        """Against the length of the music. Labels made for a recording may run on a little."""
        if last_start > 1.2 * seconds + 5 or last_end > 1.5 * seconds + 15:
            raise self.problem(
                f"its chords run to {last_end:,.1f} s, but the MIDI file lasts {seconds:,.1f} s; "
                "times must be in seconds, not milliseconds, ticks or beats, and belong to this file"
            )


def read_table(path: str | os.PathLike[str]) -> Table:
    table = Table(os.fspath(path), (), ())
    try:
        with open(path, "rb") as file:
            data = file.read(limits.MAX_BYTES + 1)
        limits.check_size(data)
        lines = io.StringIO(data.decode("utf-8-sig"), newline="").readlines()
    except UnicodeDecodeError:
        raise table.problem("it is not UTF-8 text; save it as CSV UTF-8") from None
    except OSError as error:
        raise table.problem(f"cannot read it: {describe(error)}") from None
    above = next((number for number, line in enumerate(lines) if _HEADER.search(line)), None)
    if above is None:
        raise table.problem("it needs a column named start_seconds")
    reader = csv.reader(lines[above:], delimiter=max(",;\t|", key=lines[above].count), skipinitialspace=True)
    rows = []
    try:
        names = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in next(reader)]
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise ValueError(f"it has two columns named {twice[0]}")
        for cells in reader:
            if "".join(cells[len(names) :]).strip():
                raise ValueError(f"{len(cells)} cells do not fit the {len(names)} columns")
            filled = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if name and cell.strip()}
            if filled and not _HEADER.fullmatch(filled.get("start_seconds", "")):
                rows.append(Row(above + reader.line_num, filled))
    except (ValueError, csv.Error) as error:
        raise table.problem(str(error), above + reader.line_num) from None
    if not rows:
        raise table.problem("it has no chords")
    return Table(table.path, tuple(names), tuple(rows))
