"""A name for a song's notes that its transposed and re-saved copies share.

Hashing the onsets themselves would part a performance from its copy at a coarser resolution, where each of thousands
of notes is rounded its own way. So the hash takes how often each pitch is struck, which rounding leaves alone, and a
few sums of when, in which its errors cancel.
"""

import hashlib

import numpy as np

from harmonize.music.song import Song

# One pitch struck again within this many quarter notes is a doubling, which a re-save may keep or merge.
_DOUBLING = 0.076
# Each sum weights the pitches by a sine of one of these frequencies, which share no musical interval.
_PITCH_WEIGHTS = np.sin(np.outer([0.731, 1.913, 2.617], np.arange(1, 129)))
_STEP = 0.25


def fingerprint(song: Song) -> str | None:
    if not len(song.notes):
        return None
    order = np.argsort(song.notes["pitch"], kind="stable")
    pitch, start = song.notes["pitch"][order], song.notes["start"][order]
    struck = np.ones(len(order), bool)
    struck[1:] = (pitch[1:] != pitch[:-1]) | (np.diff(start) > _DOUBLING * song.timeline.ticks_per_beat)
    pitch, time = pitch[struck] - pitch[0], start[struck].astype(np.float64)
    time -= time.mean()
    time /= time.std() or 1
    by_pitch = np.bincount(pitch, time, _PITCH_WEIGHTS.shape[1])
    # The last sum tells rhythms apart where there is only one pitch.
    sums = np.append(_PITCH_WEIGHTS @ by_pitch, np.sin(time).sum())
    content = np.concatenate([np.bincount(pitch), np.rint(sums / _STEP)]).astype("<i8")
    return hashlib.sha256(content.tobytes()).hexdigest()[:32]
