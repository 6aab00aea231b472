"""`index.html`: a sortable table of everything in an output folder."""

import os
import urllib.parse
from collections.abc import Iterable, Iterator

from harmonize.reports.summary import Summary
from harmonize.reports.text import printable
from harmonize.reports.web_page import page_around_data, script_json


def render_index(entries: Iterable[tuple[Summary, str | None]]) -> Iterator[bytes]:
    """Each entry is a summary and the name of its page within the folder, if it has one."""
    before, after = page_around_data("index", "harmonize results")
    yield before + b"["
    for count, (row, page) in enumerate(entries):
        link = page and "./" + urllib.parse.quote(os.fsencode(page.replace(os.sep, "/")))
        cells = [
            printable(row.file),
            row.status,
            row.key,
            row.chords,
            row.p_human,
            row.verdict,
            row.error and printable(row.error),
            link,
        ]
        yield b"," * bool(count) + script_json(cells)
    yield b"]" + after
