"""Options that several commands share."""

from typing import Annotated

import typer

Weights = Annotated[
    str | None,
    typer.Option(
        metavar="SOURCE",
        help="bundled, a folder, or hf://OWNER/REPO[@REVISION]. Default: $HARMONIZE_WEIGHTS, else bundled.",
    ),
]
Device = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="cpu, cuda, cuda:N or mps. Default: a GPU that works, if there is enough for it to do."
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Worker processes. Default: the cores this process may use."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
