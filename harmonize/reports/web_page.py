"""Putting a page together from the files in `web/`, with everything inline."""

import html
import json
import os
import urllib.parse
from functools import cache
from importlib import resources
from string import Template

from harmonize.reports.text import printable

DATA_MARK = "<!-- data -->"


@cache
def _asset(name: str) -> str:
    return (resources.files("harmonize.reports") / "web" / name).read_text(encoding="utf-8")


def script_json(value: object) -> bytes:
    """JSON that cannot end the script element it stands in."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c").encode()


def relative_url(path: str) -> str:
    return "./" + urllib.parse.quote(os.fsencode(path.replace(os.sep, "/")))


def page_around_data(name: str, title: str, **markup: str) -> tuple[bytes, bytes]:
    """What comes before the page's JSON data, and what comes after. `markup` fills the page's other fields as it is."""
    style = _asset("style.css") + _asset(f"{name}.css")
    fields = {"title": html.escape(printable(title)), "style": style, "script": _asset(f"{name}.js"), **markup}
    before, after = (
        Template(part).substitute(fields) for part in (_asset("head.html") + _asset(f"{name}.html")).split(DATA_MARK)
    )
    return before.encode(), after.encode()
