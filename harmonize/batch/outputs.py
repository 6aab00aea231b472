"""An input's output files: their names, and whether each is still as it was written."""

import os
import unicodedata
import zlib
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from harmonize.reports import FORMATS

SUMMARY, INDEX, STATE = "summary.csv", "index.html", ".harmonize"
_BLOCK = 2**20
_KEPT_OF_A_NAME = 60  # characters, which always fit in 255 bytes


class Output(NamedTuple):
    name: str  # within the folder
    digest: str = ""  # of what harmonize made; empty where that is not known
    recipe: str = ""  # of all that went into it
    # Of what it wrote before, which is still there if the run was killed or the user undoes an edit.
    former: str = ""


class State(Enum):
    MISSING = auto()
    CURRENT = auto()
    OUTDATED = auto()
    CHANGED = auto()


class Digest:
    """It notices edits, not forgeries, so a checksum will do."""

    def __init__(self, blocks: Iterable[bytes] = ()) -> None:
        self._size = self._crc = 0
        for block in blocks:
            self.add(block)

    def add(self, block: bytes) -> bytes:
        self._size += len(block)
        self._crc = zlib.crc32(block, self._crc)
        return block

    def __str__(self) -> str:
        return f"{self._size}:{self._crc:x}"


def digest_of(content: bytes) -> str:
    return str(Digest([content]))


def digest_at(path: str) -> str | None:
    """None where there is no file."""
    if not os.path.lexists(path):
        return None
    if not os.path.isfile(path):
        return "no regular file"
    with open(path, "rb", buffering=0) as file:
        return str(Digest(iter(lambda: file.read(_BLOCK), b"")))


def state_of(output: Output, found: str | None) -> State:
    """`found` is the digest of the file that has its name."""
    if found is None:
        return State.MISSING
    if found == output.digest:
        return State.CURRENT
    # A power cut leaves empty files, and they hold nobody's work.
    return State.OUTDATED if found in (output.former, digest_of(b"")) else State.CHANGED


def folded(name: str) -> str:
    """The same for names that macOS or Windows takes for one."""
    return unicodedata.normalize("NFC", name).casefold()


def file_name(stem: str, format_name: str, ignores_case: bool = False) -> str:
    name = stem + FORMATS[format_name].suffix
    return f"{stem}.mid.html" if (folded(name) if ignores_case else name) == INDEX else name


def split_name(name: str) -> tuple[str, str] | None:
    """The stem and the format of an output's name."""
    if name == "index.mid.html":
        return "index", "html"
    matches = ((name.removesuffix(known.suffix), key) for key, known in FORMATS.items() if name.endswith(known.suffix))
    return next(matches, None)


def place_for_outdated(folder: str, name: str, sha256: str | None) -> str:
    """A folder for each content of the input keeps every version. Nothing there looks like an input or an output."""
    place = os.path.join(folder, STATE, "outdated", (sha256 or "unknown")[:16])
    os.makedirs(place, exist_ok=True)
    return os.path.join(place, os.path.basename(name)[-_KEPT_OF_A_NAME:] + ".old")
