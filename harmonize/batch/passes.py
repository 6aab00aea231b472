"""A run with `--only` is one pass over an input, and adds to what the other pass has found."""

import json
import zlib
from collections.abc import Collection
from dataclasses import fields, replace

import msgspec

from harmonize.reports.summary import Summary
from harmonize.results import Analysis

_COLUMNS = {
    "harmony": (
        "key",
        "chords",
        "mode",
        "key_confidence",
        "chord_confidence",
        "timing",
        "harmony_model",
        "beats_model",
    ),
    "authorship": ("p_human", "verdict", "reason", "authorship_model"),
}
PASSES = frozenset(_COLUMNS)


def pack(report: bytes) -> bytes:
    return zlib.compress(report, 1)


def unpack(packed: bytes) -> Analysis:
    return msgspec.convert(json.loads(zlib.decompress(packed)), Analysis)


def passes_of(analysis: Analysis) -> set[str]:
    return {name for name in PASSES if analysis.versions.get(name)}


def add_to(earlier: Analysis, fresh: Analysis) -> Analysis:
    """Both are of the same bytes."""
    kept = passes_of(earlier) - passes_of(fresh)
    if "authorship" in kept:
        versions = fresh.versions | {"authorship": earlier.versions["authorship"]}
        return replace(fresh, authorship=earlier.authorship, versions=versions)
    if "harmony" in kept:
        left_open = [field.name for field in fields(fresh) if getattr(fresh, field.name) is None]
        versions = fresh.versions | {
            kind: used for kind, used in earlier.versions.items() if not fresh.versions.get(kind)
        }
        warnings = tuple(dict.fromkeys(earlier.warnings + fresh.warnings))
        found = {name: getattr(earlier, name) for name in left_open}
        return replace(fresh, versions=versions, warnings=warnings, **found)
    return fresh


def add_to_row(earlier: Summary, fresh: Summary, passes: Collection[str]) -> Summary:
    """For a row that was rebuilt without a report. `passes` are those that made `fresh`."""
    kept = [column for name, columns in _COLUMNS.items() if name not in passes for column in columns]
    return fresh._replace(**{column: getattr(earlier, column) for column in kept if getattr(fresh, column) is None})
