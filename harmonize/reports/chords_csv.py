"""One row per chord."""

from dataclasses import fields

from harmonize.reports.subject import Subject
from harmonize.reports.text import csv_bytes
from harmonize.results import ChordLabel

_COLUMNS = [field.name for field in fields(ChordLabel)]


def render(subject: Subject) -> bytes:
    return csv_bytes([_COLUMNS, *(vars(chord).values() for chord in subject.labels)])
