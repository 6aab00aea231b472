"""The results of an analysis, as frozen values."""

from dataclasses import dataclass, field
from typing import Any, Literal

from harmonize.errors import Problem

SCHEMA = 1
# A chord whose confidence is below this is shown as doubtful.
DOUBTFUL = 0.5


@dataclass(frozen=True)
class ChordLabel:
    bar: int
    beat: float
    start_tick: int
    end_tick: int
    start_seconds: float
    end_seconds: float
    key: str
    roman: str
    tonicized: str
    symbol: str
    harte: str
    root: str
    quality: str
    bass: str
    confidence: float


@dataclass(frozen=True)
class Section:
    name: str
    first_bar: int
    last_bar: int


@dataclass(frozen=True)
class Authorship:
    p_human: float | None
    verdict: Literal["likely_human", "likely_generated", "uncertain"]
    reason: Literal["too_little_music", "unfamiliar_music", "weak_evidence"] | None
    notes_scored: int


@dataclass(frozen=True)
class Analysis:
    file: str | None
    sha256: str | None = None
    status: Literal["ok", "empty", "error"] = "ok"
    error: Problem | None = None
    warnings: tuple[Problem, ...] = ()
    duration_seconds: float | None = None
    ticks_per_beat: int | None = None
    key: str | None = None
    chords: tuple[ChordLabel, ...] | None = None
    authorship: Authorship | None = None
    outputs: tuple[str, ...] = ()
    versions: dict[str, str | None] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """The JSON report."""
        return {
            "schema": SCHEMA,
            **vars(self),
            "error": self.error and dict(vars(self.error)),
            "warnings": [dict(vars(warning)) for warning in self.warnings],
            "chords": None if self.chords is None else [dict(vars(chord)) for chord in self.chords],
            "authorship": self.authorship and dict(vars(self.authorship)),
            "outputs": list(self.outputs),
            "versions": dict(self.versions),
        }
