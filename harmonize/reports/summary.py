"""`summary.csv`: one row per input."""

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
    mode: str | None = None
    key_confidence: float | None = None
    chord_confidence: float | None = None  # the mean
    notes: int | None = None
    timing: str | None = None
    fingerprint: str | None = None
    harmony_model: str | None = None
    beats_model: str | None = None
    authorship_model: str | None = None
    # These three are the output folder's to fill in, and are relative to it.
    report: str | None = None
    name: str | None = None  # of the outputs, without their suffixes
    path: str | None = None  # of the input


def summarise(analysis: Analysis, notes: int | None = None) -> Summary:
    authorship, error, chords = analysis.authorship, analysis.error, analysis.chords
    return Summary(
        file=analysis.file or "",
        status=analysis.status,
        key=analysis.key,
        chords=None if chords is None else len(chords),
        p_human=authorship.p_human if authorship else None,
        verdict=authorship.verdict if authorship else None,
        error=error.message if error else None,
        error_code=error.code if error else None,
        reason=authorship.reason if authorship else None,
        duration_seconds=analysis.duration_seconds,
        warnings=" ".join(dict.fromkeys(warning.code for warning in analysis.warnings)),
        sha256=analysis.sha256,
        mode=analysis.mode,
        key_confidence=analysis.key_confidence,
        chord_confidence=round(sum([chord.confidence for chord in chords]) / len(chords), 4) if chords else None,
        notes=notes,
        timing=analysis.timing,
        fingerprint=analysis.fingerprint,
        harmony_model=analysis.versions.get("harmony"),
        beats_model=analysis.versions.get("beats"),
        authorship_model=analysis.versions.get("authorship"),
    )


HEADER = csv_bytes([Summary._fields])


def summary_line(row: Summary, columns: int = len(Summary._fields)) -> bytes:
    safe = row._replace(
        file=path_cell(row.file),
        error=row.error and text_cell(row.error),
        report=row.report and path_cell(row.report),
        name=row.name and path_cell(row.name),
        path=row.path and path_cell(row.path),
    )
    return csv_bytes([safe[:columns]])
