"""Ways to vary a labelled song that leave its labels true."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from harmonize.harmony.functions import SPELLED_KEYS
from harmonize.music.song import Song, tidy
from harmonize.music.timeline import Timeline
from harmonize.training.harmony.pieces import RESOLUTION, labels_at, retimed

Labelled = tuple[Song, np.ndarray]


def excerpt(song: Song, labels: np.ndarray, start: int, end: int) -> Labelled:
    first, last = np.searchsorted(song.notes["start"], [start, end])
    notes = song.notes[min(first, len(song.notes) - 1) : max(last, first + 1)]
    first, last = np.searchsorted(labels["end"], start, side="right"), np.searchsorted(labels["start"], end)
    return replace(song, notes=notes), labels[min(first, len(labels) - 1) : max(last, first + 1)]


def transpose(song: Song, labels: np.ndarray, semitones: int) -> Labelled:
    """For labels in the paper's classes, of which only the spelled key moves."""
    if not semitones:
        return song, labels
    notes, moved = song.notes.copy(), labels.copy()
    notes["pitch"] = np.clip(notes["pitch"] + semitones, 0, 127)
    targets = [SPELLED_KEYS.index(key.transposed(semitones)) for key in SPELLED_KEYS]
    moved["key"] = np.take(targets, labels["key"])
    return replace(song, notes=notes), moved


def rescale(song: Song, labels: np.ndarray, factor: float) -> Labelled:
    """Note values doubled (2) or halved (0.5), and the bars with them."""
    meters = [(tick, beats, max(round(unit / factor), 1)) for tick, beats, unit in song.timeline.meters]
    return replace(
        song, timeline=Timeline(round(song.timeline.division / factor), song.timeline.tempos, meters)
    ), labels


def lose_bar_lines(song: Song, labels: np.ndarray, rng: Generator) -> Labelled:
    """A file whose meter was never set, or whose pickup was not filled up."""
    shift = song.timeline.ticks_per_beat * rng.choice([1, 2, 4, 4, 4, 6, 8, 8, 12, 12]) // 4
    meters = song.timeline.meters[:1] if rng.random() < 0.6 else []
    notes, labels = (retimed(spans, lambda ticks: ticks + shift) for spans in (song.notes, labels))
    return Song(notes, Timeline(song.timeline.division, song.timeline.tempos[:1], meters)), labels


def perform(song: Song, labels: np.ndarray, stretch: float, rng: Generator) -> Labelled:
    """Played without a click: another speed, rubato, and notes a little apart."""
    seconds, flat = song.timeline.seconds, Timeline(RESOLUTION)
    first, last = seconds(np.array([song.notes["start"][0], song.end_tick]))
    knots = np.arange(first - 60, last + 62, 2.0)
    played = np.cumsum(2 * stretch * np.exp(rng.normal(0, rng.uniform(0.01, 0.12), len(knots))))

    def move(ticks: np.ndarray) -> np.ndarray:
        return flat.seconds.inverse(np.interp(seconds(ticks), knots, played))

    return roughen(Song(retimed(song.notes, move), flat), rng.uniform(0, 0.03), rng), retimed(labels, move)


def roughen(song: Song, quarters: float, rng: Generator) -> Song:
    """Onsets scattered by about `quarters`, and notes released early."""
    notes = song.notes.copy()
    scatter = np.rint(rng.normal(0, quarters * song.timeline.ticks_per_beat, len(notes))).astype(np.int64)
    held = notes["release"] > notes["end"]
    length = (notes["end"] - notes["start"]) * rng.uniform(rng.uniform(0.55, 1), 1.02, len(notes))
    notes["start"] = np.maximum(notes["start"] + scatter, 0)
    notes["end"] = notes["start"] + 1 + length.astype(np.int64)
    notes["release"] = np.where(held, np.maximum(notes["release"], notes["end"]), notes["end"])
    return replace(song, notes=tidy(notes))


def retouch(song: Song, rng: Generator) -> Song:
    """Velocities that say nothing: all alike, or at random for each part and note."""
    notes, spread = song.notes.copy(), rng.choice([0, rng.uniform(2, 16)])
    part = np.unique(notes["part"], return_inverse=True)[1]
    touch = rng.normal(0, spread, part.max() + 1)[part] + rng.normal(0, spread, len(notes))
    notes["velocity"] = np.clip(80 + touch, 1, 127)
    return replace(song, notes=notes)


def add_pedal(song: Song, labels: np.ndarray, rng: Generator) -> Song:
    """Held to the end of each chord, or to the next beat or two, whichever comes first."""
    notes, period = song.notes.copy(), song.timeline.ticks_per_beat * rng.choice([1, 2, 4])
    lifted = np.minimum(labels_at(labels, notes["start"])["end"], (notes["start"] // period + 1) * period)
    notes["release"] = np.maximum(notes["release"], lifted)
    return replace(song, notes=notes)


def thin(song: Song, rng: Generator) -> Song:
    """Without some of its parts, or if it has few, without a few notes."""
    parts, part = np.unique(song.notes["part"], return_inverse=True)
    if len(parts) > 5:
        lowest = part[song.notes["pitch"].argmin()]
        keep = (rng.random(len(parts)) > rng.uniform(0, 0.35))[part] | (part == lowest)
    else:
        keep = rng.random(len(part)) > rng.uniform(0, 0.1)
    return replace(song, notes=song.notes[keep]) if keep.any() else song


def rescore(song: Song, rng: Generator) -> Song:
    """Some upper parts an octave higher, and some parts played shorter."""
    notes = song.notes.copy()
    parts, part = np.unique(notes["part"], return_inverse=True)
    register = np.bincount(part, notes["pitch"]) / np.bincount(part)
    raised = (rng.random(len(parts)) < 0.25) & (register > register.min() + 14)
    notes["pitch"] += 12 * (raised[part] & (notes["pitch"] < 116))
    length = np.where(rng.random(len(parts)) < 0.25, rng.uniform(0.5, 1, len(parts)), 1)[part]
    held = notes["release"] > notes["end"]
    notes["end"] = notes["start"] + np.ceil((notes["end"] - notes["start"]) * length)
    notes["release"] = np.where(held, notes["release"], notes["end"])
    return replace(song, notes=tidy(notes))


def top_line(notes: np.ndarray) -> np.ndarray:
    """The highest note of each onset, where it is not far below the line so far."""
    tops = notes[np.append(notes["start"][1:] != notes["start"][:-1], True)]
    tops = tops[tops["pitch"] >= np.median(tops["pitch"]) - 3]
    tops["end"][:-1] = np.minimum(tops["end"][:-1], tops["start"][1:])
    tops["release"] = tops["end"]
    return tops
