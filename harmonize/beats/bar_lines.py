"""A file's own bars, put right where they are plainly displaced: by a few ticks, or by a pickup that is not marked."""

import numpy as np

from harmonize.music.grid import SIXTEENTH, grid_offset, sampled_accents, sampled_onsets
from harmonize.music.pulse import Pulse, file_pulse
from harmonize.music.song import Song
from harmonize.music.timeline import Bars

_EXACT = 0.01
_FEWEST_CHANGES = 3
# Another place in the bar must have this many times the chord changes of the file's downbeat, and its accents.
_MORE_CHANGES, _MORE_ACCENT = 1.5, 1.5
# In quarter notes before the bar line.
_LONGEST_PUSH = 1.0


def corrected_pulse(song: Song, changes: np.ndarray) -> Pulse:
    """`changes` are the ticks at which chords begin."""
    bars = song.bars
    begin = song.timeline.quarters(changes[1:])
    if np.count_nonzero(np.abs(begin - bars.start[bars.index(begin)]) < _EXACT) * (1 + _MORE_CHANGES) > len(begin):
        return file_pulse(song)
    offset = grid_offset(song) or 0.0
    quarters = song.timeline.quarters.lowered(offset)
    # Whoever wrote a change of meter, or a pickup bar, has looked at the bar lines.
    is_plain = bars.number[0] == 1 and np.allclose(np.diff(bars.start), bars.length[-1]) and len(set(bars.beats)) == 1
    if is_plain and (shift := _displacement(song, offset, quarters(changes[1:]), float(bars.length[0]))):
        first, last = quarters(np.array([song.notes["start"][0], song.end_tick]))
        bars = _moved(bars, shift, first, last)
    return Pulse("grid", quarters, bars)


def _displacement(song: Song, offset: float, changes: np.ndarray, length: float) -> float:
    """How many quarter notes after the file's bar lines the music has its own."""
    places = round(length / SIXTEENTH)
    if places < 2 or places * SIXTEENTH != length:
        return 0.0
    changed = np.bincount(np.rint(changes / SIXTEENTH).astype(np.int64) % places, minlength=places)
    if changed.max() < max(_FEWEST_CHANGES, _MORE_CHANGES * changed[0]):
        return 0.0
    quarters, accent = sampled_onsets(song), sampled_accents(song)
    step = np.rint((quarters - offset) / SIXTEENTH).astype(np.int64)
    accents = np.bincount(step % places, accent, places)
    best = int((changed / changed.sum() + accents / accents.sum()).argmax())
    if changed[best] < max(_FEWEST_CHANGES, _MORE_CHANGES * changed[0]) or accents[best] < _MORE_ACCENT * accents[0]:
        return 0.0
    if length - best * SIXTEENTH <= min(_LONGEST_PUSH, length / 3) and _is_pushed(step, accent, best, places):
        return 0.0
    return best * SIXTEENTH


def _is_pushed(step: np.ndarray, accent: np.ndarray, early: int, places: int) -> bool:
    """Chords that come just early are pushed if the band opens on the file's downbeat, or keeps to its beats."""
    is_early = step % places == early
    opening = accent[step == step[0]].sum() * (step[0] % places == 0)
    if opening > 0.5 * accent[is_early].sum() / len(set(step[is_early].tolist())):
        return True
    struck = np.bincount(step[np.diff(step, prepend=-1) > 0] % 4, minlength=4)
    return early % 4 > 0 and struck[0] > 0.7 * struck[early % 4]


def _moved(bars: Bars, shift: float, first: float, last: float) -> Bars:
    length = bars.length[0]
    number = np.arange(int(first > shift - SIXTEENTH / 2), max((last - shift) // length, 0) + 2).astype(np.int64)
    downbeat = shift + (number - 1) * length
    numerator, denominator = (np.full(len(number), column[0]) for column in (bars.numerator, bars.denominator))
    return Bars(number, downbeat.clip(0), downbeat, numerator, denominator)
