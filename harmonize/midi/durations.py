"""When each note stops: its note-off, an all-notes-off, a guess if it hangs, the pedals, and a muted channel."""

import numpy as np

from harmonize.midi.channels import RESET_CONTROLLERS
from harmonize.midi.events import CONTROL, Events
from harmonize.midi.lanes import NEVER, Moments, latest, place

HANGING = -1
_SUSTAIN, _SOSTENUTO, _ALL_SOUND_OFF, _ALL_NOTES_OFF = 64, 66, 120, 123
# In quarter notes.
_LONGEST_HANGING = 8
_LONGEST_SUSTAIN = 8
_STUCK_PEDAL = 32
_LATE_PEDAL = 0.5
_LONGEST_SWELL = 2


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


def sostenuto(
    events: Events, event_lane: np.ndarray, lane: np.ndarray, ons: np.ndarray, end: np.ndarray, quarter: int
) -> np.ndarray:
    """Ends with the sostenuto pedal, which holds the keys that are down when it is pressed, and no others."""
    is_control = events.kind == CONTROL
    is_pedal = is_control & (events.first == _SOSTENUTO)
    if not (events.second[is_pedal] >= 64).any():
        return end
    moves = np.flatnonzero(is_pedal | (is_control & (events.first == RESET_CONTROLLERS)))
    moves = moves[np.argsort(place(event_lane[moves], events.tick[moves]), kind="stable")]
    pedal_lane, tick, down = event_lane[moves], events.tick[moves], is_pedal[moves] & (events.second[moves] >= 64)
    presses = down & ~(np.roll(down, 1) & (np.diff(pedal_lane, prepend=-1) == 0))
    press = latest(np.column_stack([pedal_lane, tick, moves])[presses], lane, np.maximum(end - 1, 0), -1)
    pressed, start = events.tick[press], events.tick[ons]
    caught = (press >= 0) & ((pressed > start) | ((pressed == start) & (press > ons)))
    lifted = Moments.of(pedal_lane[~down], tick[~down]).after(lane, pressed)
    until = np.where(lifted == NEVER, end + _LONGEST_SUSTAIN * quarter, lifted)
    return np.where(caught, np.maximum(end, until), end)


def sustain(
    events: Events, event_lane: np.ndarray, lane: np.ndarray, start: np.ndarray, end: np.ndarray, quarter: int
) -> tuple[np.ndarray, bool]:
    """When each note stops sounding under the pedal, and whether the pedal was stuck."""
    moves = np.flatnonzero((events.kind == CONTROL) & np.isin(events.first, (_SUSTAIN, RESET_CONTROLLERS)))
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
    release = np.where(stuck, np.where(next_onset == NEVER, end, next_onset), np.where(is_late, new_chord, lifted))
    # A pedal that is simply not lifted after the last chord is not worth a warning.
    worth_telling = (stuck & (start - pressed > _LONGEST_SUSTAIN * quarter)).any()
    return np.where(held, np.clip(release, end, end + _LONGEST_SUSTAIN * quarter), end), bool(worth_telling)


def trim_to_heard(notes: np.ndarray, by: str, mutes: np.ndarray, quarter: int) -> np.ndarray:
    """The notes without what falls where their lane, in the field `by`, is muted."""
    lane, start, release = notes[by], notes["start"], notes["release"]
    muted = mutes[:, 2] == 1
    falls = muted & ~(np.roll(muted, 1) & (np.diff(mutes[:, 0], prepend=-1) == 0))
    rises = ~muted & np.roll(muted, 1) & (np.diff(mutes[:, 0], prepend=-1) == 0)
    fell, rose = (Moments.of(mutes[edges, 0], mutes[edges, 1]) for edges in (falls, rises))
    first_heard = np.where(fell.before(lane, start) > rose.before(lane, start), rose.after(lane, start), start)
    last = np.maximum(release - 1, start)
    last_fall = fell.before(lane, last)
    last_heard = np.where(last_fall > rose.before(lane, last), last_fall, release)
    # The tail of a silent note may reach just past the moment that the level returns.
    keep = (first_heard == start) | (last_heard - first_heard > np.minimum(quarter // 8, (release - start) // 2))
    heard = notes.compress(keep)
    # A swell from nothing begins where its note does.
    heard["start"] = np.where(first_heard - start > _LONGEST_SWELL * quarter, first_heard, start)[keep]
    heard["release"] = last_heard[keep]
    heard["end"] = np.clip(heard["end"], heard["start"] + (first_heard > start)[keep], heard["release"])
    return heard
