"""Parts played from chord labels, which turn any labelled piece into a band arrangement."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from harmonize.harmony.vocabulary import CHORDS, KEYS, UNKNOWN, chord_class
from harmonize.music.song import Song, make_notes, tidy
from harmonize.training.harmony.pieces import labels_at

_BASS = np.array([chord.bass for chord in CHORDS])
# Four tones for every chord: a triad repeats its root.
_TONES = np.array([(*chord.pitch_classes, chord.root)[:4] for chord in CHORDS])
_IN_SCALE = np.array([[key.has_pitch_class(pitch) for pitch in range(12)] for key in KEYS])


def _above(floor: np.ndarray | int, pitch_class: np.ndarray) -> np.ndarray:
    return floor + (pitch_class - floor) % 12


class Band:
    def __init__(self, labels: np.ndarray, quarter: int, rng: Generator) -> None:
        self.labels, self.quarter, self.rng = labels[labels["chord"] != UNKNOWN], quarter, rng

    def _strokes(self, step: float, density: float, legato: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Starts, ends and labels of a repeating rhythm that also strikes on every change of chord."""
        ticks = step * self.quarter
        pulses = np.arange(self.labels["start"][0] // ticks, self.labels["end"][-1] // ticks).astype(np.int64)
        pattern = self.rng.random(16 if step < 0.5 else 8) < density
        start = np.union1d((pulses[pattern[pulses % len(pattern)]] * ticks).astype(np.int64), self.labels["start"])
        found = labels_at(self.labels, start)
        start, found = start[found["chord"] != UNKNOWN], found[found["chord"] != UNKNOWN]
        end = np.minimum(np.append(start[1:], found["end"][-1]), found["end"])
        return start, start + np.ceil((end - start) * legato).astype(np.int64), found

    def _scale_step(self, pitch: np.ndarray, key: np.ndarray, direction: np.ndarray | int) -> np.ndarray:
        whole = pitch + 2 * direction
        return np.where(_IN_SCALE[key, whole % 12] | (key == UNKNOWN), whole, pitch + direction)

    def bass(self, floor: int, freedom: float, held: bool = False) -> np.ndarray:
        rng = self.rng
        start, end, found = self._strokes(
            rng.choice([0.25, 0.5, 0.5, 1]), 0 if held else rng.uniform(0.1, 0.9), 1 if held else rng.uniform(0.6, 1)
        )
        pitch = _above(floor, _BASS[found["chord"]])
        free = (start > found["start"]) & (rng.random(len(start)) < freedom)
        leap = _above(
            pitch + rng.choice([-6, 1], len(start)), _TONES[found["chord"], rng.choice([0, 2, 2, 1], len(start))]
        )
        approach = self._scale_step(np.roll(pitch, -1), found["key"], rng.choice([-1, 1], len(start)))
        return make_notes(
            start, end, np.where(free, np.where(np.roll(start == found["start"], -1), approach, leap), pitch), part=101
        )

    def chords(self, floor: int, part: int, held: bool, colour: float = 0, close: bool = False) -> np.ndarray:
        """Block chords; `close` stacks them on the bass, and `colour` is the chance of an added ninth or sixth."""
        rng = self.rng
        start, end, found = self._strokes(
            rng.choice([0.25, 0.5, 1, 1]), 0 if held else rng.uniform(0.2, 1.2), rng.uniform(0.9 if held else 0.4, 1)
        )
        lowest = _above(floor, _BASS[found["chord"]]) if close else np.full(len(start), floor)
        pitch = _above(lowest[:, None], _TONES[found["chord"]])
        if colour:
            added = _above(floor + 3, _TONES[found["chord"], 0] + rng.choice([2, 2, 9], len(CHORDS))[found["chord"]])
            coloured = (rng.random(len(CHORDS)) < colour)[found["chord"]] & _IN_SCALE[found["key"], added % 12]
            pitch[:, 0] = np.where(coloured, added, pitch[:, 0])
        return make_notes(start.repeat(4), end.repeat(4), pitch.ravel(), part)

    def arpeggio(self, floor: int, part: int, steps: tuple[float, ...] = (0.25, 0.5)) -> np.ndarray:
        rng = self.rng
        start, end, found = self._strokes(rng.choice(steps), 1, rng.choice([0.7, 0.9, 1, 1]))
        lowest = _above(floor, _BASS[found["chord"]])
        tones = np.sort(_above(lowest[:, None], _TONES[found["chord"]]), 1)
        is_triad = (np.diff(tones) == 0).any(1)
        tones[is_triad] = np.sort(_above(lowest[is_triad, None], _TONES[found["chord"][is_triad], :3]), 1)[
            :, [0, 1, 2, 0]
        ]
        tones[is_triad, 3] += 12
        shapes = ([0, 1, 2, 3], [0, 1, 2, 3], [0, 1, 2, 3, 2, 1], [0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 3, 2, 1, 2, 3, 2])
        shape = np.array(shapes[rng.integers(len(shapes))])
        stroke = np.arange(len(start))
        since_change = stroke - np.searchsorted(start, found["start"])
        voice = shape[since_change % len(shape)]
        if rng.random() < 0.35:  # A triad may also stay within the octave.
            triad = np.array([0, 1, 2, 1] if rng.random() < 0.6 else [0, 1, 2] if rng.random() < 0.5 else [0, 2, 1, 2])
            voice = np.where(is_triad, triad[since_change % len(triad)], voice)
        return make_notes(start, end, tones[stroke, voice], part)

    def line(self, floor: int, part: int) -> np.ndarray:
        """A tune of chord tones and their neighbours."""
        rng = self.rng
        start, end, found = self._strokes(rng.choice([0.5, 0.5, 1]), rng.uniform(0.3, 0.8), rng.uniform(0.7, 1))
        pitch = _above(floor, _TONES[found["chord"], rng.integers(0, 4, len(start))])
        neighbour = self._scale_step(np.roll(pitch, -1), found["key"], rng.choice([-1, 1], len(start)))
        passing = (rng.random(len(start)) < 0.35) & (start > found["start"])
        return make_notes(start, end, np.where(passing, neighbour, pitch), part)

    def effects(self) -> np.ndarray:
        """Notes that have nothing to do with the harmony: glissandi, percussion on a melodic channel."""
        rng, count = self.rng, int(self.rng.integers(4, 40))
        gap = self.quarter // rng.choice([1, 2, 8, 12])
        start = rng.integers(self.labels["start"][0], self.labels["end"][-1]) + gap * np.arange(count)
        pitch = np.clip(rng.integers(36, 90) + rng.choice([0, 0, 1, -1, 2]) * np.arange(count), 24, 108)
        return make_notes(start, start + gap, pitch, part=120)


def top_line(notes: np.ndarray) -> np.ndarray:
    """The highest note of each onset, where it is not far below the line so far."""
    tops = notes[np.append(notes["start"][1:] != notes["start"][:-1], True)]
    tops = tops[tops["pitch"] >= np.median(tops["pitch"]) - 3]
    tops["end"][:-1] = np.minimum(tops["end"][:-1], tops["start"][1:])
    tops["release"] = tops["end"]
    tops["part"] = 100
    return tops


def _with_sevenths(labels: np.ndarray, share: float, rng: Generator) -> np.ndarray:
    """Bands voice many triads as the seventh chord of their scale."""
    labels = labels.copy()
    for key, index in sorted(set(zip(labels["key"].tolist(), labels["chord"].tolist(), strict=True))):
        chord = CHORDS[index]
        if (
            UNKNOWN not in (key, index)
            and chord.kind in ("maj", "min")
            and chord.inversion == 0
            and rng.random() < share
        ):
            kind = "min7" if chord.kind == "min" else "maj7" if _IN_SCALE[key, (chord.root + 11) % 12] else "7"
            chosen = (labels["key"] == key) & (labels["chord"] == index) & (rng.random(len(labels)) < 0.8)
            labels["chord"][chosen] = chord_class(chord.root, kind, chord.bass)
    return labels


def arrange(song: Song, labels: np.ndarray, rng: Generator) -> tuple[Song, np.ndarray]:
    if (labels["chord"] == UNKNOWN).all():
        return song, labels
    labels = _with_sevenths(labels, rng.uniform(0, 0.9), rng)
    band = Band(labels, song.timeline.ticks_per_beat, rng)
    melody = top_line(song.notes)
    parts = [melody, band.bass(int(rng.integers(28, 36)), rng.uniform(0, 0.6))]
    for part in range(102, 103 + rng.integers(3)):
        parts.append(band.chords(int(rng.integers(50, 66)), part, rng.random() < 0.5, rng.choice([0, 0, 0.4])))
    if rng.random() < 0.5:
        parts.append(song.notes)
    if rng.random() < 0.4:
        parts.append(band.arpeggio(int(rng.integers(52, 72)), 110))
    if rng.random() < 0.5:
        parts.append(band.line(int(rng.integers(55, 76)), 111))
    if rng.random() < 0.4:
        doubled = melody.copy()
        doubled["pitch"] += rng.choice([-12, 12])
        doubled["part"] = 112
        parts.append(doubled)
    if rng.random() < 0.3:
        parts.append(band.effects())
    return replace(song, notes=tidy(np.concatenate(parts))), labels
