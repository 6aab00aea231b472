"""Keys, chords, Roman numerals and an authorship score for MIDI files."""

from typing import TYPE_CHECKING

from harmonize.errors import HarmonizeError, Problem
from harmonize.results import Alternative, Analysis, Authorship, Bar, ChordLabel, Section, Signal
from harmonize.version import __version__

if TYPE_CHECKING:
    from harmonize.api import Analyzer, analyze

__all__ = [
    "Alternative",
    "Analysis",
    "Analyzer",
    "Authorship",
    "Bar",
    "ChordLabel",
    "HarmonizeError",
    "Problem",
    "Section",
    "Signal",
    "__version__",
    "analyze",
]


def __getattr__(name: str) -> object:
    # These two bring in torch, which `--help` and the worker processes do without.
    if name in ("Analyzer", "analyze"):
        from harmonize import api

        return getattr(api, name)
    raise AttributeError(f"module 'harmonize' has no attribute {name!r}")
