"""RWC Popular Music: full-band General MIDI, with Harte chords in seconds and no keys."""

import csv
from pathlib import Path

import numpy as np

from harmonize.midi.reading import load_song
from harmonize.music.song import Song
from harmonize.theory.chord import Chord
from harmonize.training.harmony.corpora.harte import read_harte
from harmonize.training.harmony.corpora.labelled import Label

_LAGS = tuple(step / 100 for step in range(60))


def chords_path(midi: Path) -> Path:
    return midi.parents[2] / "chords" / midi.parent.name / f"{midi.stem}.csv"


def read_labelled(path: Path) -> tuple[Song, list[Label]]:
    song = load_song(path.read_bytes())
    with chords_path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    start, end = (np.array([float(row[name]) for row in rows]) for name in ("t_start", "t_end"))
    chords = [read_harte(row["chord"]) for row in rows]
    lag = _lag(song, start, chords)
    ticks = (song.timeline.seconds.inverse(np.maximum(times - lag, 0)).tolist() for times in (start, end))
    spans = zip(*ticks, chords, strict=True)
    return song, [Label(first, last, None, chord) for first, last, chord in spans if last > first]


def _lag(song: Song, start: np.ndarray, chords: list[Chord | None]) -> float:
    """The labels were timed on the recordings, and lie behind the MIDI by about 50 ms, or in one song 500."""
    on, off = (song.timeline.seconds(song.notes[name]) for name in ("start", "end"))
    moments, pitch = np.linspace(on, off, 10)[1:-1], song.notes["pitch"] % 12
    has_tone = np.array([[chord is not None and tone in chord.pitch_classes for tone in range(12)] for chord in chords])
    return max(
        _LAGS,
        key=lambda lag: (has_tone[np.searchsorted(start, moments + lag) - 1, pitch] * np.minimum(off - on, 0.5)).sum(),
    )
