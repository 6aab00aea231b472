"""Keys, chords, Roman numerals and an authorship score for MIDI files."""

from harmonize.version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harmonize.api import Analyzer, analyze
    from harmonize.errors import HarmonizeError, Problem
    from harmonize.results import Alternative, Analysis, Authorship, Bar, ChordLabel, Section, Signal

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
_MODULES = {"Analyzer": "api", "analyze": "api", "HarmonizeError": "errors", "Problem": "errors"}


def __getattr__(name: str) -> object:
    # Nothing is loaded until it is used: `--help` does without torch, and Ctrl-C is handled from the start.
    if name not in __all__:
        raise AttributeError(f"module 'harmonize' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"harmonize.{_MODULES.get(name, 'results')}"), name)
