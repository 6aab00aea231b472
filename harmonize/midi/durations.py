"""When each note stops: its note-off, an all-notes-off, a guess if it hangs, and the sustain pedal."""

from dataclasses import dataclass

import numpy as np

from harmonize.midi.channels import place
from harmonize.midi.events import CONTROL, Events

HANGING = -1
_SUSTAIN, _ALL_SOUND_OFF, _RESET_CONTROLLERS, _ALL_NOTES_OFF = 64, 120, 121, 123
_NEVER = 2**41
# In quarter notes.
_LONGEST_HANGING = 8
_LONGEST_SUSTAIN = 8
_STUCK_PEDAL = 32
_LATE_PEDAL = 0.5


@dataclass(frozen=True)
class Moments:
    """Times on each lane, for finding the one before or after a note."""

    places: np.ndarray

    @classmethod
    def of(cls, lane: np.ndarray, tick: np.ndarray) -> "Moments":
        return cls(np.concatenate([[-1], np.sort(place(lane, tick)), [2**62]]))

    def after(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        found = self.places[np.searchsorted(self.places, place(lane, tick), side="right")]
        return np.where(found >> 42 == lane, found & 2**42 - 1, _NEVER)

    def before(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        """At or before; -1 where there is none."""
        found = self.places[np.searchsorted(self.places, place(lane, tick), side="right") - 1]
        return np.where(found >> 42 == lane, found & 2**42 - 1, -1)


def pair_notes(key: np.ndarray, tick: np.ndarray, is_on: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Indices of the note-ons, and the tick of each one's note-off or `HANGING`.

    Notes of one key (lane and pitch) end in the order they began, whatever tracks they are stored on.
    """
    order = np.argsort(place(key, tick), kind="stable")
    key, tick, is_on = key[order], tick[order], is_on[order]
    begins = np.flatnonzero(np.diff(key, prepend=-1))
    sizes = np.diff(begins, append=len(key))
    step = np.where(is_on, 1, -1)
    depth = np.cumsum(step)
    # Each key starts below every earlier one, so that one running minimum serves them all.
    floor = np.repeat(np.arange(len(begins)) * -(len(key) + 1), sizes)
    depth += floor - np.repeat((depth - step)[begins], sizes)
    lowest = np.minimum(np.minimum.accumulate(depth), floor)
    is_orphan = lowest < np.minimum(np.roll(lowest, 1), floor)
    is_orphan[0] = not is_on[0]
    unbalanced = np.repeat((depth > lowest)[begins + sizes - 1], sizes)

    end = np.full(len(key), HANGING)
    end[is_on & ~unbalanced] = tick[~is_on & ~is_orphan & ~unbalanced]
    # Where some note-on has no note-off, the latest one is the likeliest to own each note-off.
    rows = np.flatnonzero(unbalanced)
    held: dict[int, list[tuple[int, int]]] = {}
    for row, note, time, starts in zip(*(x.tolist() for x in (rows, key[rows], tick[rows], is_on[rows])), strict=True):
        stack = held.setdefault(note, [])
        if starts:
            stack.append((row, time))
        elif stack:
            end[stack.pop(-2 if len(stack) > 1 and stack[-1][1] == time else -1)[0]] = time
    return order[is_on], end[is_on]


def stop_notes(
    events: Events,
    event_lane: np.ndarray,
    lane: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    quarter: int,
    last_tick: int,
) -> tuple[np.ndarray, int]:
    """Ends with all-notes-off applied and hanging notes closed, and how many hung."""
    silences = (events.kind == CONTROL) & (
        (events.first == _ALL_SOUND_OFF) | ((events.first >= _ALL_NOTES_OFF) & (events.first < 128))
    )
    hangs = end == HANGING
    if not silences.any() and not hangs.any():
        return end, 0
    silenced = Moments.of(event_lane[silences], events.tick[silences]).after(lane, start)
    next_onset = Moments.of(lane, start).after(lane, start + quarter // 8)
    end = np.where(hangs, silenced, np.minimum(end, silenced))
    # A channel that is silenced only at the very end says nothing about a note long before.
    hangs &= silenced > np.minimum(start + _LONGEST_HANGING * quarter, next_onset + 4 * quarter)
    file_end = np.maximum(last_tick, start + quarter)
    guess = np.minimum(np.minimum(next_onset, file_end), start + _LONGEST_HANGING * quarter)
    return np.where(hangs, guess, end), int(hangs.sum())


def sustain(
    events: Events, event_lane: np.ndarray, lane: np.ndarray, start: np.ndarray, end: np.ndarray, quarter: int
) -> tuple[np.ndarray, bool]:
    """When each note stops sounding under the pedal, and whether the pedal was stuck."""
    moves = np.flatnonzero((events.kind == CONTROL) & np.isin(events.first, (_SUSTAIN, _RESET_CONTROLLERS)))
    presses = (events.first[moves] == _SUSTAIN) & (events.second[moves] >= 64)
    if not presses.any():
        return end, False
    places = place(event_lane[moves], events.tick[moves])
    order = np.argsort(places, kind="stable")
    # A move on the very tick that a key comes up does not catch that note.
    last_move = np.searchsorted(places[order], place(lane, end)) - 1
    held = (last_move >= 0) & presses[order[last_move]] & (event_lane[moves][order[last_move]] == lane)
    lifts = Moments.of(event_lane[moves[~presses]], events.tick[moves[~presses]])
    lifted = lifts.after(lane, end - 1)
    pressed = Moments.of(event_lane[moves[presses]], events.tick[moves[presses]]).after(
        lane, np.maximum(lifts.before(lane, end - 1), 0) - 1
    )
    onsets = Moments.of(lane, start)
    # Pianists change the pedal just after the new chord, and that overlap is no harmony.
    new_chord = onsets.before(lane, lifted - 1)
    is_late = (new_chord >= end) & (lifted - new_chord <= _LATE_PEDAL * quarter)
    stuck = held & (lifted - pressed > _STUCK_PEDAL * quarter)
    next_onset = onsets.after(lane, np.maximum(start, end - quarter // 8))
    release = np.where(stuck, np.where(next_onset == _NEVER, end, next_onset), np.where(is_late, new_chord, lifted))
    # A pedal that is simply not lifted after the last chord is not worth a warning.
    worth_telling = (stuck & (start - pressed > _LONGEST_SUSTAIN * quarter)).any()
    return np.where(held, np.clip(release, end, end + _LONGEST_SUSTAIN * quarter), end), bool(worth_telling)
