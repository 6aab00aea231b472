"""`harmonize train`."""

from pathlib import Path
from typing import Annotated

import typer

from harmonize.cli.options import Device
from harmonize.store.bundle import bundled_recipes


def train(
    recipe: Annotated[str, typer.Argument(help=f"{', '.join(bundled_recipes())}, or a TOML file.")],
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The corpora, or your own labelled files. Default: download the corpora."),
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="DIR", help="Default: runs/RECIPE.")] = None,
    device: Device = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the state saved in the output folder.")] = False,
    max_minutes: Annotated[
        float | None, typer.Option(min=0, help="Stop the gradient steps after this long, ready to resume.")
    ] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a recipe setting.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier run in the output folder.")] = False,
) -> None:
    """Train a model from a recipe. The output folder works as --weights.

    \b
    Examples:
      harmonize train harmony
      harmonize train harmony-paper --set loss=focal --set fold=2
      harmonize train harmony-finetune --data my-labelled-songs
    """
    from harmonize.pipeline.devices import choose_device
    from harmonize.progress import warn
    from harmonize.training.loop import Run
    from harmonize.training.recipes import load_recipe
    from harmonize.training.runs import execute

    loaded = load_recipe(recipe, assignments or [])
    run = Run(loaded, out or Path("runs", loaded.name), data, choose_device(device, warn), seed, resume)
    if max_minutes is not None:
        run.seconds_left = 60 * max_minutes
    execute(run, force)
