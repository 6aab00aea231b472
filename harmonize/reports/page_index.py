"""`index.html`: a sortable table of everything in an output folder."""

from collections.abc import Iterable, Iterator

from harmonize.reports.summary import Summary
from harmonize.reports.text import printable
from harmonize.reports.web_page import page_around_data, relative_url, script_json


def render_index(entries: Iterable[tuple[Summary, str | None]]) -> Iterator[bytes]:
    """Each entry is a summary and the name of its page within the folder, if it has one."""
    before, after = page_around_data("index", "harmonize results")
    yield before + b"["
    for count, (row, page) in enumerate(entries):
        cells = [
            printable(row.file),
            row.status,
            f"{row.key.split()[0]} {row.mode}" if row.key and row.mode else row.key,
            row.chords,
            row.p_human,
            row.verdict and row.verdict.replace("_", " "),
            row.warnings or None,
            row.error and printable(row.error),
            page and relative_url(page),
        ]
        yield b"," * bool(count) + script_json(cells)
    yield b"]" + after
