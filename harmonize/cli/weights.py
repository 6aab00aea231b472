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
    from harmonize.pipeline.plan import make_plan
    from harmonize.store import checkpoints
    from harmonize.store.bundle import bundled
    from harmonize.store.figures import figure_lines

    for found in make_plan(weights).checkpoints.values():
        # A model that the source may lack is the bundled one.
        source = checkpoints.BUNDLED if found.path.parent == bundled("weights") else checkpoints.resolve_source(weights)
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
    """Download and check the checkpoints, so that they work offline."""
    from harmonize.pipeline.plan import make_plan

    for kind, found in make_plan(source).checkpoints.items():
        print(printable(f"{kind}  id {found.id}  {found.path}"))
