"""Varied performances of a piece: another tempo, rubato, uneven hands, other dynamics and pedalling."""

from dataclasses import replace

import numpy as np

from harmonize.beats.onsets import Playing
from harmonize.training.beats.pieces import DOWNBEAT, Piece

# Styles whose files hold the notes as written, with a tempo that means nothing.
_WRITTEN = ("scores",)
_PLAYED = ("classical", "pop", "jazz", "own")


def excerpt(piece: Piece, onsets: int, rng: np.random.Generator) -> Piece:
    """About that many onsets from anywhere in the piece, its two ends included."""
    firsts = np.append(np.flatnonzero(np.diff(piece.playing.start, prepend=-1) > 0.03), len(piece.playing.start))
    spare = max(len(firsts) - 1 - onsets, 0)
    first = int(np.clip(rng.integers(-onsets // 8, spare + onsets // 8 + 1), 0, spare))
    notes = slice(firsts[first], firsts[min(first + onsets, len(firsts) - 1)])
    return replace(piece, playing=Playing(*(column[notes] for column in piece.playing)))


def perform(piece: Piece, rng: np.random.Generator) -> Piece:
    is_played = piece.style in _PLAYED
    start, end, release, pitch, velocity = piece.playing
    beats, marks = piece.beats, piece.marks
    if not is_played:
        end, release, velocity = _touch(piece, rng)
    if rng.random() < 0.2:
        velocity = np.full_like(velocity, 80)
    if rng.random() < 0.2:
        release = end

    stretch = _stretch(piece, rng)
    if piece.style in _WRITTEN:
        stretch *= np.exp(_rubato(marks, rng.uniform(0.015, 0.11), rng))
    elif rng.random() < (0.4 if is_played else 0.85):
        stretch *= np.exp(_rubato(marks, rng.uniform(0.0, 0.045), rng))
    old = np.concatenate([[beats[0] - 1e4], beats, [beats[-1] + 1e4]])
    new = np.concatenate([[0], np.cumsum(np.diff(old) * np.concatenate([stretch[:1], stretch]))])
    start, end, release, beats = (np.interp(times, old, new) - new[1] for times in (start, end, release, beats))

    start = start + rng.normal(0, rng.uniform(0, 0.005 if is_played else 0.012), len(start))
    if not is_played:
        chord = np.cumsum(np.diff(piece.playing.start, prepend=-1) > 0)
        start += rng.normal(0, rng.uniform(0.002, 0.014), chord[-1] + 1)[chord]
    kept = np.flatnonzero(_kept(piece.playing, rng))
    kept = kept[np.argsort(start[kept], kind="stable")]
    pitch = (pitch + rng.integers(-5, 6)).clip(0, 127)
    playing = Playing(*(column[kept] for column in (start, end, release, pitch, velocity)))
    return replace(piece, playing=playing, beats=beats)


def _stretch(piece: Piece, rng: np.random.Generator) -> np.ndarray:
    """By how much each beat lengthens."""
    factor = np.exp(rng.normal(0, 0.08 if piece.style == "pop" else 0.13))
    if piece.style in _WRITTEN:
        # Short note values are taken slowly and long ones quickly.
        gaps = np.diff(piece.playing.start)
        period = np.median(np.diff(piece.beats))
        onsets_per_beat = period / np.median(gaps[gaps > 0.03]) if (gaps > 0.03).any() else 1
        factor = 0.35 * onsets_per_beat**0.5 * np.exp(rng.normal(0, 0.3)) / period
    return np.full(len(piece.beats), factor)


def _rubato(marks: np.ndarray, depth: float, rng: np.random.Generator) -> np.ndarray:
    """The log of each beat's lengthening: waves of several lengths, and a slowing towards some bar lines."""
    beat = np.arange(len(marks))
    waves = sum(
        weight * np.interp(beat / span, np.arange(len(beat) // span + 2), rng.normal(size=len(beat) // span + 2))
        for span, weight in ((1, 0.6), (4, 0.7), (16, 1.0))
    )
    ends_phrase = np.roll(marks == DOWNBEAT, -1) * (rng.random(len(marks)) < 0.15) * rng.exponential(3, len(marks))
    slowing = (
        ends_phrase + 0.5 * np.roll(ends_phrase, -1) + 0.25 * np.roll(ends_phrase, -2) + 0.3 * np.roll(ends_phrase, 1)
    )
    return depth * (waves + slowing)


def _touch(piece: Piece, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ends, releases and velocities as a player might give them."""
    start, end, release, pitch, velocity = piece.playing
    count, beats = len(start), piece.beats
    if piece.style == "band":
        return end, release, velocity
    legato = np.log(rng.uniform(0.55, 1.05)) + rng.uniform(0, 0.3) * rng.normal(size=count)
    release = end = start + (end - start) * np.exp(legato.clip(-2, 0.15))
    if rng.random() < 0.5:
        lifts = np.append(beats[rng.random(len(beats)) < np.where(piece.marks == DOWNBEAT, 0.9, rng.random())], np.inf)
        lifted = lifts[np.searchsorted(lifts, end - 0.02)] + rng.uniform(0, 0.06)
        release = np.where(lifted - end < 3, np.maximum(lifted, end), end)
    beat = np.searchsorted(beats, start - 0.01).clip(0, len(beats) - 1)
    accent = (np.abs(beats[beat] - start) < 0.02) * (1 + 0.6 * (piece.marks[beat] == DOWNBEAT))
    swell = np.interp(start, np.linspace(start[0], start[-1] + 1, 16), rng.normal(62, 8, 16))
    shaped = swell + rng.uniform(0, 5) * accent + 0.35 * (pitch - 60) + rng.normal(0, rng.uniform(3, 8), count)
    return end, release, shaped.clip(1, 127)


def _kept(playing: Playing, rng: np.random.Generator) -> np.ndarray:
    """Now and then only the upper or the lower notes, as of one hand; otherwise all but a few."""
    choice, middle = rng.random(), np.median(playing.pitch)
    if choice < 0.08:
        return playing.pitch >= middle if choice < 0.04 else playing.pitch <= middle
    keep = rng.random(len(playing.pitch)) > rng.uniform(-0.05, 0.06)
    keep[0] = True
    return keep
