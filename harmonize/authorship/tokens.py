"""Token sequences for the mLSTM: arrays of (steps, fields)."""

import numpy as np

from harmonize.authorship.line import PITCHES, changes
from harmonize.authorship.recall import MATCH_LENGTHS, recall
from harmonize.music.song import Song

# One step per note: the gap since the last note, the pitch, and (as input only) the place in a 4/4 bar.
GAPS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 24, 32])
_GAP_WORDS = np.searchsorted(GAPS, np.arange(GAPS[-1] + 1), side="right") - 1
NOTE_FIELDS = (len(GAPS), PITCHES, 16)
# With recall there are also the leap from the last note, and what memory expects of the next note and how strongly.
WIDEST_LEAP = 24
GAP, PITCH, PLACE, LEAP, RECALLED_GAP, RECALLED_PITCH, STRENGTH = range(7)
RECALL_FIELDS = (*NOTE_FIELDS, 2 * WIDEST_LEAP + 1, len(GAPS), PITCHES, len(MATCH_LENGTHS) + 1)

# The paper's words, in the order n_PITCH, d_VALUE_DOTS, v_VELOCITY, t_TEMPO, "." and the newline.
_DURATIONS = np.array([value * (2 - 0.5**dots) for value in (8, 4, 2, 1, 0.5, 0.25, 0.125) for dots in range(4)])
_DURATION = 128
_VELOCITY = _DURATION + len(_DURATIONS)
_TEMPO = _VELOCITY + 32
_SIXTEENTH = _TEMPO + 35
_END = _SIXTEENTH + 1
PAPER_FIELDS = (_END + 1,)


def note_tokens(line: np.ndarray) -> np.ndarray:
    step = line["step"]
    gap = _GAP_WORDS.take(changes(step, step[0] - 4), mode="clip")
    # Bar lines are metadata, so the downbeat is taken to be where the notes are.
    weight, downbeat = np.bincount(step & 15, minlength=16), 0
    for period in (2, 4, 8, 16):
        other = downbeat + period // 2
        downbeat = other if weight[other::period].sum() > weight[downbeat::period].sum() else downbeat
    return np.column_stack([gap, line["pitch"], step - downbeat & 15]).astype(np.uint8)


def recall_tokens(line: np.ndarray) -> np.ndarray:
    notes, pitch = note_tokens(line), line["pitch"]
    earlier, strength = recall(notes[:, GAP].astype(np.int64) * PITCHES + pitch)
    # A note that was never heard before stands in for its own follower.
    recalled = notes[np.where(strength > 0, earlier + 1, np.arange(len(notes))), :2]
    return np.column_stack([notes, leap_word(changes(pitch)), recalled, strength]).astype(np.uint8)


def line_tokens(line: np.ndarray, language: str) -> np.ndarray:
    return recall_tokens(line) if language == "recall" else note_tokens(line)


def leap_word(semitones: np.ndarray) -> np.ndarray:
    return np.clip(semitones, -WIDEST_LEAP, WIDEST_LEAP) + WIDEST_LEAP


def paper_tokens(song: Song, speed: float = 1.0, semitones: int = 0) -> np.ndarray:
    """Tempo, velocity and duration words appear where their value changes."""
    notes, quarters = song.notes, song.timeline.quarters
    start = quarters(notes["start"])
    step = np.rint(4 * (start - start[0])).astype(np.int64)
    changes, microseconds = np.array(song.timeline.tempos).T
    bpm = speed * 6e7 / microseconds[np.searchsorted(changes, notes["start"], side="right") - 1]
    length = quarters(notes["end"]) - start
    words = np.column_stack(
        [
            np.full(len(notes), _SIXTEENTH),
            _TEMPO + np.clip(np.rint(bpm / 4), 6, 40) - 6,
            _VELOCITY + np.clip(notes["velocity"] // 4, 1, 32) - 1,
            _DURATION + np.abs(np.log(length[:, None] / _DURATIONS)).argmin(1),
            np.clip(notes["pitch"] + semitones, 0, 127),
        ]
    ).astype(np.int64)
    repeats = (np.diff(words, axis=0, prepend=-1) != 0).astype(np.int64)
    repeats[:, 0], repeats[:, -1] = np.diff(step, prepend=0), 1
    return np.append(np.repeat(words.ravel(), repeats.ravel()), _END).astype(np.uint8)[:, None]


def spread_windows(tokens: np.ndarray, length: int, most: int, interest: np.ndarray | None = None) -> np.ndarray:
    """(windows, steps, fields): up to `most` windows, spread evenly over the piece or over its tokens' `interest`."""
    length = min(length, len(tokens))
    count = min(most, round(len(tokens) / length))
    if interest is None:
        starts = np.linspace(0, len(tokens) - length, count).astype(np.int64)
    else:
        total, number = np.cumsum(interest), np.arange(count)
        # How far each window lies after the end of those before it; it never shrinks, so that no two overlap.
        slack = np.maximum.accumulate(np.searchsorted(total, total[-1] * number / count) - length * number)
        starts = np.clip(np.minimum(slack, len(tokens) - length * count) + length * number, 0, None)
    return tokens[starts[:, None] + np.arange(length)]
