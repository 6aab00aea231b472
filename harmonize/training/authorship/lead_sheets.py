"""Plain chords under a melody."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from harmonize.music.song import Song, make_notes, tidy

_TRIADS = np.array([[root, root + third, root + 7] for root in range(12) for third in (4, 3)])
_MEMBERS = (_TRIADS[:, :, None] % 12 == np.arange(12)).any(1).T


def with_block_chords(song: Song, rng: Generator) -> Song:
    """The song with the triad that best fits each bar or half bar; one of several voices is left as it is."""
    notes, quarter = song.notes, song.timeline.ticks_per_beat
    if len(np.unique(notes["start"])) < 0.9 * len(notes):
        return song
    # The prepared pieces have no meter, so the chords go where long notes recur.
    lengths = np.minimum(notes["end"] - notes["start"], 2 * quarter)
    eighths = np.rint(2 * notes["start"] / quarter).astype(np.int64)
    period = max((6, 8), key=lambda size: size * np.bincount(eighths % size, lengths, size).max())
    phase = np.bincount(eighths % period, lengths, period).argmax()
    period //= rng.choice([1, 1, 2]) if period == 8 else 1
    span = (eighths - phase) // period
    span, pitch, lengths = (column[span >= 0] for column in (span, notes["pitch"], lengths))
    heard = np.bincount(span * 12 + pitch % 12, lengths, (span.max() + 1) * 12).reshape(-1, 12)
    fit = heard @ _MEMBERS
    chosen = (fit / (fit.max(1, keepdims=True) + 1) + 1.5 * fit.sum(0) / fit.sum(0).max()).argmax(1)
    struck = np.flatnonzero(heard.any(1) & ((np.diff(chosen, prepend=-1) != 0) | (rng.random() < 0.7)))
    start = np.repeat((struck * period + phase) * quarter // 2, 3)
    floor = max(int(np.median(pitch)) - rng.integers(20, 36), 0)
    triads = _TRIADS[chosen[struck]]
    pitches = triads + floor - triads[:, :1] + (triads[:, :1] - floor) % 12
    return replace(
        song, notes=tidy(np.concatenate([notes, make_notes(start, start + period * quarter // 2, pitches.ravel(), 1)]))
    )
