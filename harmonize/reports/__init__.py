"""One module for each output format, with `render(subject) -> bytes`; JSON needs only the Analysis."""

from typing import NamedTuple

from harmonize.theory.key import Key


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
    "chart": Format(".chart.txt", "chart", True),
    "musicxml": Format(".musicxml", "musicxml", True),
}
DEFAULT_FORMATS = ("midi", "csv", "json")
EMBEDS = ("lyrics", "markers", "xf", "notes")


class Style(NamedTuple):
    """How chords are written into the annotated MIDI and the lead sheet."""

    label: str = "both"
    slash: bool = True
    embed: tuple[str, ...] = ("lyrics",)
    transpose: int | Key | None = None
    simplify: str | None = None

    def __repr__(self) -> str:
        """Output folders store a hash of this, so an option that is not set must leave it as it was."""
        given = (f"{name}={value!r}" for name, value in self._asdict().items() if value is not None)
        return f"Style({', '.join(given)})"
