"""Found beats as a Pulse, and chords drawn onto them."""

import math

import numpy as np

from harmonize.beats.decoding import Beats
from harmonize.findings import ChordSpan
from harmonize.music.pulse import Pulse
from harmonize.music.song import Song
from harmonize.music.timeline import Bars, Ramp

# In beats: a note this little before the first beat is on it.
_EARLY = 0.15
_SAME_ONSET_SECONDS, _FARTHEST_DRAW_SECONDS = 0.05, 0.2


def found_pulse(song: Song, found: Beats, onsets: np.ndarray) -> Pulse:
    """The first and the last beats go on at their speed, so that the bars hold every onset."""
    ticks = np.rint(song.timeline.seconds.exact_inverse(found.seconds))
    ticks = np.maximum.accumulate(ticks - np.arange(len(ticks))) + np.arange(len(ticks))  # at least a tick apart
    lengths = np.diff(ticks)
    lengths = np.append(lengths, np.median(lengths[-4:]))
    count = Ramp(ticks, 1 / lengths)
    first, last = count(song.notes["start"][[0, -1]])

    lines, opening, closing = found.downbeats, found.first_meter, found.last_meter
    before = max(math.ceil((lines[0] - first - _EARLY) / opening), 0)
    after = max(math.floor((last + _EARLY - lines[-1]) / closing), 0) + 1
    lines = np.concatenate(
        [lines[0] - opening * np.arange(before, 0, -1), lines, lines[-1] + closing * np.arange(1, after + 1)]
    )
    if (last_beat := lines[-1] - 1) >= len(ticks):
        ticks, lengths = np.append(ticks, count.exact_inverse(last_beat)), np.append(lengths, lengths[-1])
    # The closing chord rings on under a pause, and not through further bars.
    lengths[-1] = max(lengths[-1], song.end_tick - ticks[-1])
    start = lines[:-1].astype(float)
    has_pickup = first > lines[0] + 2 * _EARLY
    if has_pickup:
        start[0] = min(round(4 * first) / 4, lines[1] - 0.25)

    notes_in_beat, unit = (
        (3, 8) if _is_compound(np.interp(onsets, found.seconds, np.arange(len(found.seconds)))) else (1, 4)
    )
    beat, origin = 4 * notes_in_beat / unit, math.floor(start[0])
    number = np.arange(len(start)) + (not has_pickup)
    numerator = np.diff(lines) * notes_in_beat
    bars = Bars(number, beat * (start - origin), beat * (lines[:-1] - origin), numerator, np.full(len(start), unit))
    return Pulse("free", Ramp(ticks, beat / lengths).lowered(beat * origin), bars)


def _is_compound(beats: np.ndarray) -> bool:
    """Whether beats are divided in three. Swing, which leaves out the middle note, is written in simple time."""
    on, _, _, quarter, third, _, half, _, two_thirds, _, _, _ = np.bincount(
        np.rint(12 * beats).astype(np.int64) % 12, minlength=12
    )
    return bool(min(third, two_thirds) > max(on / 4, 1.2 * quarter) and third + two_thirds > 1.5 * half)


def draw_chords(chords: tuple[ChordSpan, ...], song: Song, found: Beats, onsets: np.ndarray) -> tuple[ChordSpan, ...]:
    """Chords were found on frames by the clock. One that begins just beside a beat, at no other onset, begins on it."""
    if not chords:
        return chords
    edges = np.array([chord[:2] for chord in chords])
    times = song.timeline.seconds(edges)
    beat, onset = _nearest(found.seconds, times), _nearest(onsets, times)
    away = np.abs(beat - times)
    is_drawn = (away < _SAME_ONSET_SECONDS) | ((onset == beat) & (away < _FARTHEST_DRAW_SECONDS))
    drawn = np.where(is_drawn, song.timeline.seconds.inverse(beat), edges)
    drawn[-1, 1] = edges[-1, 1]
    # A chord so short that both its ends went to one beat keeps them, and so do its neighbours.
    drawn = np.where(np.isin(edges, edges[drawn[:, 1] <= drawn[:, 0]]), edges, drawn)
    if (np.diff(drawn.ravel()) < 0).any() or (drawn[:, 1] == drawn[:, 0]).any():
        return chords
    return tuple(
        chord._replace(start=start, end=end) for chord, (start, end) in zip(chords, drawn.tolist(), strict=True)
    )


def _nearest(choices: np.ndarray, times: np.ndarray) -> np.ndarray:
    return choices[np.searchsorted((choices[1:] + choices[:-1]) / 2, times)]
