"""Which of a file's markers name sections. Others hold credits, comments, chords or a game's loop points."""

import re
import statistics
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from harmonize.music.pulse import Pulse

_SECTION_WORD = re.compile(
    r"(?<![^\W\d_])(?:intro\w*|outro|verse?|(?:pre|post)?chorus|refr[aã]\w+|bridge|break(?:down)?|solo|interlud\w+"
    r"|instrumental|coda|end(?:ing)?|fine|finale?|tag|hook|drop|build(?:up)?|vamp|turnaround|head|theme|trio|middle"
    r"|reprise|couplet|pont[e]?|stro(?:phe|fa)|ritornello|estrofa|estribillo|puente|part|section)(?![^\W\d_])",
    re.IGNORECASE,
)
_NO_SECTION = re.compile(
    r"loop.?(?:start|end|begin)|\b(?:by|reset|setup|demo|count.?in|copyright)\b|[@©]|www\.|://|\(c\)", re.IGNORECASE
)
_MOST_LETTERS, _MOST_WORDS = 28, 4
# Markers of any wording are taken if this share of them are short and on bar lines, and they lie a phrase apart.
_TIDY_SHARE, _PHRASE_BARS = 0.8, 4
_ON_THE_LINE = 0.13  # in bars
_LONGEST_LONE_SECTION = 32


class _Marker(NamedTuple):
    row: int
    text: str
    on_the_line: bool

    @property
    def is_short(self) -> bool:
        return len(self.text) <= _MOST_LETTERS and len(self.text.split()) <= _MOST_WORDS

    @property
    def is_known(self) -> bool:
        return self.is_short and bool(_SECTION_WORD.search(self.text))


def marked_starts(markers: list[tuple[int, str]], pulse: Pulse, first: int, stop: int) -> dict[int, str]:
    """Names by the row of the bar that begins each section; the chords fill the rows from `first` to `stop`."""
    markers = [(tick, text) for tick, text in markers if any(map(str.isalnum, text)) and not _NO_SECTION.search(text)]
    if not markers:
        return {}
    bars, quarters = pulse.bars, pulse.quarters(np.array([tick for tick, _ in markers]))
    rows = bars.index(quarters)
    place = rows + (quarters - bars.downbeat[rows]) / bars.length[rows]
    nearest = np.maximum(np.rint(place), int(bars.number[0] == 0)).astype(int)
    placed = map(
        _Marker,
        nearest.tolist(),
        (text for _, text in markers),
        (abs(place - nearest) < _ON_THE_LINE).tolist(),
        strict=False,
    )
    within = [marker for marker in placed if marker.row < stop]
    opening, later = [m for m in within if m.row <= first], [m for m in within if m.row > first]

    if _look_like_a_form(later, first, stop):
        # The title and the credits also stand at the start, usually several to a bar.
        head = [m for m in opening if m.is_known] or [m for m in opening if m.is_short and len(opening) == 1]
        chosen = head + [marker for marker in later if marker.is_short]
    else:
        chosen = [marker for marker in within if marker.is_known]
        if 2 * len(chosen) <= len(later):
            return {}
    starts = {marker.row: marker.text for marker in sorted(chosen, key=lambda marker: marker.is_known)}
    return dict(sorted(starts.items())) if len(starts) > 1 or stop - first <= _LONGEST_LONE_SECTION else {}


def _look_like_a_form(later: list[_Marker], first: int, stop: int) -> bool:
    rows = sorted({first, *(marker.row for marker in later), stop})
    tidy = sum(marker.is_short and marker.on_the_line for marker in later)
    return (
        len(rows) > 2
        and tidy >= _TIDY_SHARE * len(later)
        and statistics.median_high(after - before for before, after in pairwise(rows)) >= _PHRASE_BARS
    )
