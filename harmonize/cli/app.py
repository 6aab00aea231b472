"""The commands, and how a run ends."""

import atexit
import os
import sys
from typing import Annotated

import typer

from harmonize.cli import evaluate, weights
from harmonize.cli.analyze import analyze
from harmonize.cli.train import train
from harmonize.errors import HarmonizeError, describe
from harmonize.reports.text import printable
from harmonize.version import __version__

_TRAINING_LIBRARIES = ("sklearn", "scipy", "pandas", "openpyxl", "symusic", "platformdirs")

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(analyze)
app.command()(train)
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(weights.app, name="weights")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"harmonize {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the keys, chords and Roman numerals of MIDI files, and whether a person or a model composed them.

    \b
    Examples:
      harmonize analyze song.mid
      harmonize analyze collection/ --out results --resume
      harmonize analyze song.mid --json | jq .key
    """


def _complain(message: str) -> int:
    print(f"error: {printable(message)}", file=sys.stderr)
    return 2


def run(arguments: list[str]) -> int:
    """The exit status of a command line."""
    try:
        try:
            app(arguments, prog_name="harmonize")
        finally:
            sys.stdout.flush()
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else 1
    except HarmonizeError as error:
        return _complain(error.message)
    except ModuleNotFoundError as error:
        if error.name not in _TRAINING_LIBRARIES:
            raise
        return _complain(
            f"this needs {error.name}, from the train extra: pip install '.[train]' in a clone of harmonize"
        )
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 0
    except OSError as error:
        return _complain(f"{error.filename}: {describe(error)}" if error.filename else describe(error))
    return 0


def main() -> None:
    # The workers are the parallelism; a thread pool for NumPy's small products would only fight them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    # Taking torch apart would add a fifth to the time of one song; everything of ours is closed by now.
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(status)
