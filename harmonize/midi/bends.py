"""Pitch bends that hold a note on another pitch. Vibrato, scoops and slides hold none."""

import numpy as np

from harmonize import limits
from harmonize.midi.lanes import NEVER, place
from harmonize.music.timeline import Ramp

_SHORTEST_HOLD_SECONDS = 0.25
# In cents: how far the mean may lie from a semitone, and how far the two halves of a hold may lie apart.
_OUT_OF_TUNE = 35
_DRIFT = 12


def follow_bends(notes: np.ndarray, bends: np.ndarray, seconds: Ramp) -> np.ndarray:
    """The notes at the pitches they are held on; one that is held on several becomes several.

    `bends` is the table of `ChannelSettings.bends`.
    """
    semitones = (bends[:, 2] + 50) // 100
    if not semitones.any():
        return notes
    is_bent = np.isin(notes["lane"], bends[semitones != 0, 0]) & (notes["end"] > notes["start"])
    bent = notes.compress(is_bent)
    note, start, shift = _holds(bent, bends, semitones, seconds)
    is_first = np.diff(note, prepend=-1) > 0
    changes = is_first | (np.diff(shift, prepend=0) != 0)
    note, start, shift, is_first = note[changes], start[changes], shift[changes], is_first[changes]

    pieces = bent.take(note)
    pieces["pitch"] = np.clip(pieces["pitch"] + shift, 0, 127)
    later = np.flatnonzero(~is_first)
    pieces["start"][later] = pieces["end"][later - 1] = pieces["release"][later - 1] = start[later]
    unchanged = np.ones(len(notes), bool)
    unchanged[np.flatnonzero(is_bent)[note]] = False
    return np.concatenate([notes.compress(unchanged), pieces])


def _holds(notes: np.ndarray, bends: np.ndarray, semitones: np.ndarray, seconds: Ramp) -> tuple[np.ndarray, ...]:
    """For each stretch that a note stays on a semitone: the note's index, the first tick, and the shift."""
    lane, tick, cents = bends.T
    places = place(lane, tick)
    starts_lane = np.diff(lane, prepend=-1) > 0
    runs = np.flatnonzero(starts_lane | (np.diff(semitones, prepend=0) != 0))
    run_end = np.where(np.roll(starts_lane[runs], -1), NEVER, np.roll(tick[runs], -1))
    is_long = seconds(run_end) - seconds(tick[runs]) >= _SHORTEST_HOLD_SECONDS

    # Every long run that meets a note...
    first_place, last_place = place(notes["lane"], notes["start"]), place(notes["lane"], notes["end"] - 1)
    long, long_end = runs[is_long], run_end[is_long]
    first = np.searchsorted(place(lane[long], long_end), first_place, side="right")
    counts = np.searchsorted(places[long], last_place, side="right") - first
    limits.check(int(counts.sum()), 2 * limits.MAX_NOTES, "bent notes")
    note = np.repeat(np.arange(len(notes)), counts)
    run = np.arange(len(note)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    start, end = np.maximum(tick[long[run]], notes["start"][note]), np.minimum(long_end[run], notes["end"][note])
    shift = semitones[long[run]]

    # ...holds it, if it lasts and is steady there.
    area = np.concatenate([[0], np.cumsum(cents[:-1] * np.where(starts_lane[1:], 0, np.diff(tick)))])

    def area_until(ticks: np.ndarray) -> np.ndarray:
        row = np.searchsorted(places, place(notes["lane"][note], ticks), side="right") - 1
        return area[row] + cents[row] * (ticks - tick[row])

    middle = (start + end) // 2
    at_start, at_middle, at_end = area_until(start), area_until(middle), area_until(end)
    early, late = (at_middle - at_start) / np.maximum(middle - start, 1), (at_end - at_middle) / (end - middle)
    lasts = seconds(end) - seconds(start) >= _SHORTEST_HOLD_SECONDS
    lasts |= end - start >= 0.75 * (notes["end"] - notes["start"])[note]
    holds = lasts & (np.abs(early - late) <= _DRIFT) & (np.abs((early + late) / 2 - 100 * shift) <= _OUT_OF_TUNE)

    # So does a wheel that rests for the whole of a note, however short.
    row = np.searchsorted(places, first_place, side="right") - 1
    rests = row == np.searchsorted(places, last_place, side="right") - 1
    resting = np.flatnonzero(rests & (np.abs(cents[row] - 100 * semitones[row]) <= _OUT_OF_TUNE))
    note = np.concatenate([note[holds], resting])
    order = np.argsort(note, kind="stable")
    start = np.concatenate([start[holds], notes["start"][resting]])
    return note[order], start[order], np.concatenate([shift[holds], semitones[row[resting]]])[order]
