"""`summary.csv`: one row per input."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harmonize.reports.text import csv_bytes, path_cell, text_cell
from harmonize.results import Analysis


class Summary(NamedTuple):
    file: str
    status: str
    key: str | None
    chords: int | None
    p_human: float | None
    verdict: str | None
    error: str | None
    error_code: str | None
    reason: str | None
    duration_seconds: float | None
    warnings: str
    sha256: str | None


def summarise(analysis: Analysis) -> Summary:
    authorship, error = analysis.authorship, analysis.error
    return Summary(
        file=analysis.file or "",
        status=analysis.status,
        key=analysis.key,
        chords=None if analysis.chords is None else len(analysis.chords),
        p_human=authorship.p_human if authorship else None,
        verdict=authorship.verdict if authorship else None,
        error=error.message if error else None,
        error_code=error.code if error else None,
        reason=authorship.reason if authorship else None,
        duration_seconds=analysis.duration_seconds,
        warnings=" ".join(dict.fromkeys(warning.code for warning in analysis.warnings)),
        sha256=analysis.sha256,
    )


def render_summary(summaries: Iterable[Summary]) -> Iterator[bytes]:
    yield csv_bytes([Summary._fields])
    rows = (row._replace(file=path_cell(row.file), error=row.error and text_cell(row.error)) for row in summaries)
    while block := list(itertools.islice(rows, 1000)):
        yield csv_bytes(block)
