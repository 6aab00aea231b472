"""Users' text, made safe for where it is shown."""

import csv
import io
import re
from collections.abc import Iterable

# Control codes, bytes that were no UTF-8, line separators, marks that reverse the direction, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@]")


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code & 0xFF:02x}" if code < 0x100 or 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(_escape, text)


def text_cell(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    return f"'{printable(text)}" if _FORMULA.match(text) else printable(text)


def path_cell(path: str) -> str:
    """The same for a path, which a leading ./ keeps usable."""
    return "(stdin)" if path == "-" else printable(f"./{path}" if _FORMULA.match(path) else path)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
