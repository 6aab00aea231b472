"""The sections of a piece, in the music's own bars."""

from itertools import pairwise

import numpy as np

from harmonize.findings import ChordSpan, Findings
from harmonize.form import repeats
from harmonize.form.marked import marked_starts
from harmonize.music.pulse import Pulse
from harmonize.music.song import Song
from harmonize.results import Section
from harmonize.theory.kinds import KINDS

# A chord that reaches this far over a bar line, in quarter notes, is only pushed or left ringing.
_OVERHANG = 0.55
# Where a bar's chords are sampled: after each quarter of it, and before the eighth on which the next may be pushed.
_SAMPLED = ((np.arange(repeats.SAMPLES) + 0.3) / repeats.SAMPLES)[:, None]
_IS_MINOR = {name: kind.has_minor_third for name, kind in KINDS.items()}
_SILENCE, _CHANNELS = 24, 16


def find_sections(findings: Findings, song: Song, markers: list[tuple[int, str]]) -> tuple[Section, ...] | None:
    """They cover every bar from the first chord to the last, but for a pickup: a first bar that is half silent."""
    chords, pulse = findings.chords, findings.pulse
    if not chords:
        return None
    bars = pulse.bars
    opening, close = pulse.quarters(np.array([chords[0].start, chords[-1].end])).tolist()
    first, last = bars.index([opening, close - _OVERHANG]).tolist()
    stop = max(first, last) + 1
    is_pickup = bars.number[first] == 0 or opening > bars.downbeat[first] + bars.length[first] / 2 - _OVERHANG
    first = min(first + int(is_pickup), stop - 1)

    starts = marked_starts(markers, pulse, first, stop)
    if not starts:
        sampled = _sample(chords, pulse, first, stop)
        cuts = repeats.boundaries(sampled, _activity(song, pulse, first, stop))
        starts = dict(zip((first + cut for cut in cuts), repeats.letters(sampled, cuts), strict=False))
    elif min(starts) > first:
        starts = {first: "Intro", **starts}
    number = int(bars.number[0])
    return tuple(Section(starts[row], number + row, number + end - 1) for row, end in pairwise([*starts, stop]))


def _sample(chords: tuple[ChordSpan, ...], pulse: Pulse, first: int, stop: int) -> np.ndarray:
    """Only roots and thirds count, since a player varies the rest from one verse to the next."""
    bars = pulse.bars
    ticks = pulse.quarters.exact_inverse(bars.downbeat[first:stop] + bars.length[first:stop] * _SAMPLED)
    starts, ends, names, *_ = zip(*chords, strict=True)
    codes = np.array([2 * named.chord.root + _IS_MINOR[named.chord.kind] for named in names], np.uint8)
    rows = np.searchsorted(starts, ticks, side="right") - 1
    return np.where((rows >= 0) & (ticks < np.array(ends)[rows]), codes[rows], np.uint8(_SILENCE))


def _activity(song: Song, pulse: Pulse, first: int, stop: int) -> np.ndarray:
    """(bars, channels): the notes that begin."""
    lines = pulse.quarters.inverse(pulse.bars.start[first + 1 : stop] - _OVERHANG / 4)
    counts = np.diff(np.concatenate([[0], np.searchsorted(song.notes["start"], lines), [len(song.notes)]]))
    cells = np.repeat(_CHANNELS * np.arange(stop - first), counts) + (song.notes["part"] & _CHANNELS - 1)
    return np.bincount(cells, minlength=_CHANNELS * (stop - first)).reshape(-1, _CHANNELS)
