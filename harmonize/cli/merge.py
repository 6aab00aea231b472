"""`harmonize merge`."""

import os
from contextlib import closing
from typing import Annotated

import typer

from harmonize.cli.folder_options import Force
from harmonize.errors import HarmonizeError


def merge(
    folders: Annotated[list[str], typer.Argument(metavar="DIR...", help="Output folders of harmonize analyze.")],
    out: Annotated[str, typer.Option("--out", "-o", metavar="DIR", help="A new output folder, or one to add to.")],
    force: Force = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print errors only.")] = False,
) -> None:
    """Make one output folder of several, such as those of --shard.

    \b
    Example:
      harmonize analyze collection/ --shard 1/2 -o part1
      harmonize analyze collection/ --shard 2/2 -o part2
      harmonize merge part1 part2 -o results
    """
    from harmonize.batch.folder import OutputFolder
    from harmonize.batch.inputs import expand_wildcards
    from harmonize.batch.merging import Merge, folders_to_merge
    from harmonize.cli.pipes import kept_warning, say
    from harmonize.progress import progress_bar

    if out in ("", "-"):
        raise HarmonizeError("bad_option", "--out must be a folder")
    sources, note = folders_to_merge(expand_wildcards(folders), out), (lambda _: None) if quiet else say
    merged = failed = 0
    with OutputFolder(out, note, force) as target:
        merging = Merge(sources, target, note)
        with progress_bar("Merging", merging.count, shown=not quiet) as advance, closing(merging.inputs()) as inputs:
            for file, kept, error in inputs:
                for path in kept:
                    note(kept_warning(path))
                if error:
                    say(f"error: {file}: {error}")
                merged, failed = merged + (not error), failed + bool(error)
                advance()
    note(f"Merged {merged:,} input{'s' * (merged != 1)}; wrote {os.path.join(out, ' and '.join(target.overviews))}")
    raise typer.Exit(int(failed > 0))
