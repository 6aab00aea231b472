"""Ctrl-C, `kill` and a closed terminal. It imports little, since nothing is protected until it has run."""

import os
import signal
import time

# A second Ctrl-C within this time is impatience; a later one means that the first has not worked.
_PATIENCE_SECONDS = 2
_unwinds = False
_first: tuple[int, float] | None = None


def install() -> None:
    process = os.getpid()

    def stop(number: int, frame: object) -> None:
        global _first
        if not _unwinds or os.getpid() != process or (_first and time.monotonic() - _first[1] > _PATIENCE_SECONDS):
            os._exit(exit_status() or 128 + number)
        if not _first:
            _first = number, time.monotonic()
            raise KeyboardInterrupt

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        # What nohup or a shell's & ignores stays ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)


def unwind_from_now_on() -> None:
    """Each signal becomes a KeyboardInterrupt. Until then there is nothing to save, and it ends the process."""
    global _unwinds
    _unwinds = True


def exit_at_once_from_now_on() -> None:
    global _unwinds
    _unwinds = False


def exit_status() -> int | None:
    """As a shell gives it, if a signal has come."""
    return 128 + _first[0] if _first else None
