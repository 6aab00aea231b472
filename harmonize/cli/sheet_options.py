"""The options of `analyze` that say how chords are written, and where corrected ones come from."""

import re
from enum import StrEnum
from typing import Annotated

import typer

from harmonize.errors import HarmonizeError
from harmonize.theory.key import Key


class Label(StrEnum):
    both = "both"
    symbol = "symbol"
    roman = "roman"
    nashville = "nashville"


class Level(StrEnum):
    sevenths = "sevenths"
    triads = "triads"


Labels = Annotated[Label, typer.Option(help="Labels and lead sheets: G7/B with V65/V, G7/B, V65/V or 2(7)/#4.")]
Transpose = Annotated[
    str | None, typer.Option(metavar="N|KEY", help="Move the lead sheet by semitones (-2) or to a key (Eb).")
]
Simplify = Annotated[
    Level | None,
    typer.Option(help="Labels and lead sheets without extensions, or without sevenths and slash basses too."),
]
Chords = Annotated[str | None, typer.Option(metavar="FILE", help="Take the chords from a corrected chords.csv.")]


def read_transposition(text: str | None) -> int | Key | None:
    if text is None:
        return None
    if re.fullmatch(r"[-+]?[0-9]{1,3}", text.strip()):
        return int(text)
    try:
        return Key.parse(text)
    except ValueError:
        raise HarmonizeError(
            "bad_option", f"--transpose takes semitones, like -2, or a key, like Eb; not {text!r}"
        ) from None
