"""The commands."""

from typing import Annotated

import typer

from harmonize.cli import evaluate, signals, weights
from harmonize.cli.analyze import analyze
from harmonize.cli.merge import merge
from harmonize.cli.train import train
from harmonize.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(analyze)
app.command()(merge)
app.command()(train)
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(weights.app, name="weights")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"harmonize {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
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
    # It spends its first seconds loading torch, and says itself when it has something to save.
    if context.invoked_subcommand != "analyze":
        signals.unwind_from_now_on()
