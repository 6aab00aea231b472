"""The results of an analysis, as frozen values."""

import io
import json
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from harmonize.errors import Problem

SCHEMA = 1
# A chord whose confidence is below this is shown as doubtful.
DOUBTFUL = 0.5
_BLOCK = 2000


@dataclass(frozen=True)
class Alternative:
    symbol: str
    roman: str
    confidence: float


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
    extensions: tuple[str, ...] = ()
    alternatives: tuple[Alternative, ...] = ()


@dataclass(frozen=True)
class Bar:
    number: int
    start_tick: int
    beat_seconds: tuple[float, ...]


@dataclass(frozen=True)
class Section:
    name: str
    first_bar: int
    last_bar: int


@dataclass(frozen=True)
class Signal:
    name: str
    weight: float


@dataclass(frozen=True)
class Authorship:
    p_human: float | None
    verdict: Literal["likely_human", "likely_generated", "uncertain"]
    reason: Literal["too_little_music", "unfamiliar_music", "weak_evidence"] | None
    notes_scored: int
    signals: tuple[Signal, ...] | None = None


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
    mode: str | None = None
    key_confidence: float | None = None
    key_alternative: str | None = None
    timing: Literal["grid", "free"] | None = None
    fingerprint: str | None = None
    bars: tuple[Bar, ...] | None = None
    sections: tuple[Section, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The JSON report."""
        return json.loads(self.to_json())

    def to_json(self) -> bytes:
        """On one line, in ASCII."""
        if len(self.chords or ()) + len(self.bars or ()) <= _BLOCK:
            return _encoded({"schema": SCHEMA, **vars(self)})
        # As dictionaries all at once, the chords of a very long piece would take hundreds of megabytes.
        text = io.BytesIO()
        text.write(_encoded({"schema": SCHEMA})[:-1])
        for name, value in vars(self).items():
            text.write(b", %s: " % _encoded(name))
            if not (value and isinstance(value, tuple)):
                text.write(_encoded(value))
                continue
            for start in range(0, len(value), _BLOCK):
                text.writelines([b", " if start else b"[", _encoded(value[start : start + _BLOCK])[1:-1]])
            text.write(b"]")
        text.write(b"}")
        return text.getvalue()


def _encoded(value: object) -> bytes:
    return json.dumps(msgspec.to_builtins(value), check_circular=False).encode()
