"""One module for each output format, with `render(subject) -> bytes`; JSON needs only the Analysis."""

from typing import NamedTuple


class Format(NamedTuple):
    suffix: str
    module: str
    needs_chords: bool


FORMATS = {
    "midi": Format(".annotated.mid", "annotated_midi", True),
    "csv": Format(".chords.csv", "chords_csv", True),
    "json": Format(".report.json", "report_json", False),
    "lab": Format(".lab", "lab", True),
    "rntxt": Format(".rntxt", "roman_text", True),
    "html": Format(".html", "page", False),
}
DEFAULT_FORMATS = ("midi", "csv", "json")
EMBEDS = ("lyrics", "markers", "xf", "notes")


class Style(NamedTuple):
    """How chords are written into the annotated MIDI."""

    label: str = "both"
    slash: bool = True
    embed: tuple[str, ...] = ("lyrics",)
