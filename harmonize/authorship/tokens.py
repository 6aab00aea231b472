"""Token sequences for the mLSTM: arrays of (steps, fields)."""

import numpy as np

from harmonize.authorship.line import PITCHES
from harmonize.music.song import Song

# One step per note: the gap since the last note, the pitch, and (as input only) the place in a 4/4 bar.
GAPS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 24, 32])
NOTE_FIELDS = (len(GAPS), PITCHES, 16)
PREDICTED_NOTE_FIELDS = 2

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
    gap = np.searchsorted(GAPS, np.diff(step, prepend=step[:1] - 4), side="right") - 1
    # Bar lines are metadata, so the downbeat is taken to be where the notes are.
    weight, downbeat = np.bincount(step % 16, minlength=16), 0
    for period in (2, 4, 8, 16):
        other = downbeat + period // 2
        downbeat = other if weight[other::period].sum() > weight[downbeat::period].sum() else downbeat
    return np.column_stack([gap, line["pitch"], (step - downbeat) % 16]).astype(np.uint8)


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


def spread_windows(tokens: np.ndarray, length: int, most: int) -> np.ndarray:
    """(windows, steps, fields): up to `most` windows, spread evenly over the piece."""
    length = min(length, len(tokens))
    count = min(most, round(len(tokens) / length))
    starts = np.linspace(0, len(tokens) - length, count).astype(np.int64)
    return tokens[starts[:, None] + np.arange(length)]
