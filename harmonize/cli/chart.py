"""The lead sheet in the terminal."""

import os

from rich.console import Console
from rich.text import Text

from harmonize.reports.chart import chart_lines
from harmonize.reports.subject import Subject

_STYLES = {
    "title": "bold",
    "section": "bold reverse",
    "chord": "bold",
    "doubt": "yellow",
    "numeral": "cyan",
    "key": "bold magenta",
    "sign": "bold green",
    "quiet": "dim",
    "": "",
}


def print_subject(subject: Subject, console: Console) -> None:
    """A pipe has no width, and gets the same text as `-f chart`."""
    lines = chart_lines(subject, console.width if console.is_terminal or "COLUMNS" in os.environ else None)
    console.print(
        Text.assemble(*((text, _STYLES[role]) for line in lines for text, role in (*line, ("\n", "")))), end=""
    )
