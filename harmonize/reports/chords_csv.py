"""One row per chord."""

from dataclasses import fields

from harmonize.reports.subject import Subject
from harmonize.reports.text import csv_bytes
from harmonize.results import ChordLabel

_COLUMNS = [field.name for field in fields(ChordLabel)]


def render(subject: Subject) -> bytes:
    return csv_bytes([_COLUMNS, *map(_cells, subject.labels)])


def _cells(chord: ChordLabel) -> list[object]:
    *plain, extensions, alternatives = vars(chord).values()
    return [*plain, " ".join(extensions), " ".join(other.symbol for other in alternatives)]
