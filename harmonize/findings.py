"""What the models have found in a song, as typed values. Only a report turns them into text."""

from dataclasses import dataclass
from typing import NamedTuple

from harmonize.music.pulse import Pulse
from harmonize.results import Authorship, Section
from harmonize.theory.key import Key
from harmonize.theory.naming import NamedChord


class Candidate(NamedTuple):
    named: NamedChord
    confidence: float


class ChordSpan(NamedTuple):
    start: int  # ticks
    end: int
    named: NamedChord
    confidence: float
    alternatives: tuple[Candidate, ...] = ()


@dataclass(frozen=True)
class Findings:
    pulse: Pulse
    key: Key | None = None
    key_confidence: float | None = None
    key_alternative: Key | None = None
    chords: tuple[ChordSpan, ...] = ()
    sections: tuple[Section, ...] | None = None
    authorship: Authorship | None = None
