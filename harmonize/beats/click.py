"""Whether music keeps to its file's grid. Every file is asked, so the first question must cost next to nothing."""

import numpy as np

from harmonize.beats.decoding import Beats
from harmonize.music.grid import alignment, grid_offset, sampled_accents, sampled_onsets
from harmonize.music.song import Song

_FEWEST_ONSETS = 4
_QUANTISED = 0.9
_ON_THE_BEAT = 0.6
# Steps to the quarter note that lie on the sixteenths of a file at 120, but are the pulse of music at 80 or 96.
_OTHER_PULSES = (4 / 3, 4 / 5)
# In quarter notes, and in seconds: how far from its beat a player's note may fall.
_TOUCH, _TOUCH_SECONDS = 0.1, 0.07
_CLEAR_DOWNBEAT = 1.2
_AGREEMENT = 0.7
_LAG_SECONDS = 0.04


def may_ignore_grid(song: Song) -> bool:
    quarters = sampled_onsets(song)
    onsets = np.count_nonzero(quarters[1:] - quarters[:-1] > _TOUCH) + 1
    if onsets < _FEWEST_ONSETS:
        return False
    if _has_no_bars(song):
        return True
    if song.timeline.is_default:
        return not _fits_default_grid(song, quarters)
    # The longer the music stays in step with the click, the less of it has to.
    chance = min(0.12 + 20 / onsets + 2 / onsets**0.5, 0.85)
    if abs(alignment(quarters, 4)) > min(chance + 0.3, _QUANTISED) or _keeps_to(quarters, 8, 12, 24):
        return False
    steps = alignment(quarters, 1), alignment(quarters, 2), alignment(quarters, 1, sampled_accents(song))
    return max(step.real for step in steps) < chance


def _keeps_to(quarters: np.ndarray, *divisions: float) -> bool:
    return any(abs(alignment(quarters, division)) > _QUANTISED for division in divisions)


def _fits_default_grid(song: Song, quarters: np.ndarray) -> bool:
    """Programs write 4/4 at 120 when they know no better, and music at 60, 80 or 90 fits that in part."""
    if alignment(quarters, 4).real > _QUANTISED and (_keeps_to(quarters, 1) or not _keeps_to(quarters, *_OTHER_PULSES)):
        return True
    accent, is_on_beat = sampled_accents(song), np.abs(quarters - np.rint(quarters)) < _TOUCH
    if accent @ is_on_beat < _ON_THE_BEAT * accent.sum():
        return False
    by_beat = np.bincount(np.rint(quarters).astype(np.int64) % 4, accent * is_on_beat, 4)
    return by_beat[0] > _CLEAR_DOWNBEAT * by_beat[1:].max() or _keeps_to(quarters, 8, 12, 24)


def _has_no_bars(song: Song) -> bool:
    """A meter of 1/4 throughout is how some programs say that they know the beats and nothing more."""
    return all(meter.numerator == 1 and meter.denominator >= 4 for meter in song.timeline.meters)


def agrees_with_grid(song: Song, found: Beats) -> bool:
    """Whether the found beats are the file's own, or lie on them at half or twice the speed."""
    timeline, beats, offset = song.timeline, found.seconds, grid_offset(song)
    own = timeline.seconds(timeline.quarters.exact_inverse(song.bars.all_beats()[0] + (offset or 0.0)))
    own = own[(own > beats[0] - _TOUCH_SECONDS) & (own < beats[-1] + _TOUCH_SECONDS)]
    fewer, more = sorted((own, beats), key=len)
    if len(fewer) < 2 or _has_no_bars(song):
        return False
    # A grid that is both displaced and at another speed fits by chance.
    if offset and len(fewer) < _AGREEMENT * len(more):
        return False
    lag = fewer - more[np.searchsorted((more[1:] + more[:-1]) / 2, fewer)]
    is_shared = np.abs(lag) < _TOUCH_SECONDS
    return bool(is_shared.mean() > _AGREEMENT and abs(lag[is_shared].mean()) < _LAG_SECONDS)
