"""Changes to a song that say nothing of who composed it."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from harmonize.midi.song import Song, tidy
from harmonize.training.harmony.augmenting import roughen


def transposed(song: Song, rng: Generator) -> Song:
    notes = song.notes.copy()
    notes["pitch"] = np.clip(notes["pitch"] + rng.choice([-5, -3, -1, 2, 4, 6]), 0, 127)
    return replace(song, notes=notes)


def quantised(song: Song, rng: Generator) -> Song:
    quarters, notes = song.timeline.quarters, song.notes.copy()
    notes["start"] = quarters.inverse(np.rint(4 * quarters(notes["start"])) / 4)
    notes["end"] = notes["release"] = np.maximum(notes["end"], notes["start"] + 1)
    return replace(song, notes=tidy(notes))


def humanised(song: Song, rng: Generator) -> Song:
    """Onsets scattered with a standard deviation of up to 20 ticks in 480."""
    return roughen(song, rng.uniform(0.02, 0.042), rng)


def eight_bars(song: Song, rng: Generator) -> Song:
    """The first 32 quarter notes."""
    quarters = song.timeline.quarters(song.notes["start"])
    return replace(song, notes=song.notes[quarters < quarters[0] + 32])


VARIANTS = {"transposed": transposed, "quantised": quantised, "humanised": humanised, "eight_bars": eight_bars}
