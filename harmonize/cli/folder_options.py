"""The options that concern the output folder."""

from typing import Annotated

import typer

Force = Annotated[
    bool, typer.Option("--force", help="Replace outputs that you have changed, and other files of their names.")
]
Root = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="The folder that output paths mirror. Default: the deepest holding all inputs."),
]
Shard = Annotated[
    str | None, typer.Option(metavar="I/N", help="Only the Ith of N parts of the inputs, from 1; see harmonize merge.")
]
