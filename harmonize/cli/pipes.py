"""Readers that go away, as `head` does."""

import contextlib
import errno
import os
import sys
from typing import TextIO

from harmonize.progress import log

_IS_WINDOWS = os.name == "nt"


def is_closed_pipe(error: BaseException) -> bool:
    """Windows calls it an invalid argument, and rich, having seen it, asks to exit."""
    if isinstance(error, SystemExit):
        return isinstance(error.__context__, BrokenPipeError)
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (_IS_WINDOWS and is_invalid)


def silence(stream: TextIO) -> None:
    """What it still holds would fail again at the exit."""
    with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def say(message: str) -> None:
    """On stderr. That nobody listens is no reason to stop working."""
    try:
        log(message)
    except OSError, SystemExit:
        silence(sys.stderr)


def kept_warning(path: str) -> str:
    use = "; --chords uses it" if path.endswith(".chords.csv") else ""
    return f"warning: kept {path}, which you have changed{use}; --force replaces it"
