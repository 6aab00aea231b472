"""One row per chord."""

from dataclasses import fields

from harmonize.analysis import ChordLabel
from harmonize.reports.piece import Piece
from harmonize.reports.text import csv_bytes

_COLUMNS = [field.name for field in fields(ChordLabel)]


def render(piece: Piece) -> bytes:
    return csv_bytes([_COLUMNS, *(vars(chord).values() for chord in piece.chords)])
