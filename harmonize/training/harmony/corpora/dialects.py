"""Chord symbols in a corpus's own notation."""

import re
from functools import cache

from harmonize.theory.chord import Chord
from harmonize.theory.symbol_reading import read_symbol


@cache
def read_in_dialect(symbol: str, dialect: tuple[tuple[str, str], ...]) -> Chord | None:
    """`dialect` holds patterns and their usual spellings, applied in order. None for what is then no chord."""
    for pattern, usual in dialect:
        symbol = re.sub(pattern, usual, symbol)
    try:
        return read_symbol(symbol).chord
    except ValueError:
        return None
