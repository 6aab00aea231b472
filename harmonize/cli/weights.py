"""`harmonize weights`."""

import json
from typing import Annotated

import typer

from harmonize.cli.options import AsJson, Weights
from harmonize.reports.text import printable

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="The checkpoints in use, and the Hub cache.")


@app.command("list")
def list_weights(weights: Weights = None, as_json: AsJson = False) -> None:
    """Show each checkpoint's source, id, size and validation figures."""
    from harmonize.pipeline.tasks import TASKS
    from harmonize.store import checkpoints
    from harmonize.store.figures import figure_lines

    source = checkpoints.resolve_source(weights)
    for found in [checkpoints.load(source, kind) for kind in TASKS]:
        size = found.path.stat().st_size
        if as_json:
            print(
                json.dumps(
                    {
                        "model": found.kind,
                        "source": source,
                        "id": found.id,
                        "path": str(found.path),
                        "bytes": size,
                        **found.training,
                    }
                )
            )
            continue
        with found.interpreted():
            lines = [
                f"{found.kind}  source {source}  id {found.id}  {size / 1e6:.2f} MB  recipe {found.training['recipe']}",
                *(f"  {name}: {figures}" for name, figures in figure_lines(found.training["validation"])),
            ]
        print(*map(printable, lines), sep="\n")


@app.command()
def pull(source: Annotated[str, typer.Argument(help="hf://OWNER/REPO[@REVISION]")]) -> None:
    """Download and check both checkpoints, so that they work offline."""
    from harmonize.pipeline.tasks import TASKS
    from harmonize.store import checkpoints

    for kind in TASKS:
        found = checkpoints.load(source, kind)
        print(printable(f"{kind}  id {found.id}  {found.path}"))
