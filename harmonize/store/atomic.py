"""Writing a file so that nobody ever sees half of it."""

import contextlib
import os
import threading
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path | str, content: bytes | Iterable[bytes], scratch: Path | str | None = None) -> None:
    """`scratch` is where the file is put together; it must be on the same file system."""
    scratch = scratch or Path(path).with_name(f".partial-{os.getpid()}-{threading.get_native_id()}")
    try:
        with open(scratch, "wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        os.replace(scratch, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
        raise
