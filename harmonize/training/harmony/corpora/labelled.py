"""The labels that importers give, before any vocabulary numbers them."""

from typing import NamedTuple

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key


class Label(NamedTuple):
    start: int  # ticks
    end: int
    key: Key | None
    chord: Chord | None  # None for no chord, or one that cannot be used
