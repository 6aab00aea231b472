"""How a command line starts and ends. The imports wait until Ctrl-C can no longer give a traceback."""

import atexit
import contextlib
import os
import sys

from harmonize.cli import signals


def _complain(message: str) -> int:
    from harmonize.reports.text import printable

    print(f"error: {printable(message)}", file=sys.stderr)
    return 2


def run(arguments: list[str]) -> int:
    """The exit status of a command line."""
    from harmonize.cli.commands import app
    from harmonize.cli.pipes import is_closed_pipe
    from harmonize.errors import HarmonizeError, describe

    try:
        try:
            app(arguments, prog_name="harmonize")
        finally:
            sys.stdout.flush()
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else 1
    except HarmonizeError as error:
        return _complain(error.message)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if is_closed_pipe(error):
            return 0
        return _complain(f"{error.filename}: {describe(error)}" if error.filename else describe(error))
    return 0


def main() -> None:
    signals.install()
    # The workers are the parallelism; a thread pool for NumPy's small products would only fight them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = run(sys.argv[1:])
        signals.exit_at_once_from_now_on()
    except BaseException:
        # An interrupt can reach a library at any point, and come out as any error.
        if signals.exit_status() is None:
            raise
    # Taking torch apart would add a fifth to the time of one song; everything of ours is closed by now.
    atexit._run_exitfuncs()
    with contextlib.suppress(OSError):
        sys.stderr.flush()
    os._exit(signals.exit_status() or status)
