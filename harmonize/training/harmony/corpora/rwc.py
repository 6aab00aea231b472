"""RWC Popular Music: full-band General MIDI, with Harte chords in seconds and no keys."""

import csv
import re
from pathlib import Path

import numpy as np

from harmonize.harmony.vocabulary import CHORDS, UNKNOWN, chord_class
from harmonize.midi.reading import load_song
from harmonize.music.song import Song
from harmonize.theory.pitch import parse_note, pitch_class
from harmonize.training.harmony.pieces import make_labels

_HARTE = re.compile(r"([A-G][b#]*):(\w+)(?:\((.*)\))?(?:/([b#]*)(\d+))?")
_REDUCED = {"9": "7", "maj9": "maj7", "min9": "min7", "maj6": "maj", "min6": "min"}
_DEGREE_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
_LAGS = tuple(step / 100 for step in range(60))


def chords_path(midi: Path) -> Path:
    return midi.parents[2] / "chords" / midi.parent.name / f"{midi.stem}.csv"


def read_piece(path: Path) -> tuple[Song, np.ndarray]:
    song = load_song(path.read_bytes())
    with chords_path(path).open(encoding="utf-8", newline="") as file:
        rows = [
            (float(row["t_start"]), float(row["t_end"]), _chord(row["chord"]))
            for row in csv.DictReader(file, delimiter=";")
        ]
    start, end, chord = map(np.array, zip(*rows, strict=True))
    lag = _lag(song, start, chord)
    ticks = (song.timeline.seconds.inverse(np.maximum(times - lag, 0)).tolist() for times in (start, end))
    spans = zip(*ticks, chord.tolist(), strict=True)
    return song, make_labels((first, last, UNKNOWN, UNKNOWN, index) for first, last, index in spans)


def _lag(song: Song, start: np.ndarray, chord: np.ndarray) -> float:
    """The labels were timed on the recordings, and lie behind the MIDI by about 50 ms, or in one song 500."""
    on, off = (song.timeline.seconds(song.notes[name]) for name in ("start", "end"))
    moments, pitch = np.linspace(on, off, 10)[1:-1], song.notes["pitch"] % 12
    has_tone = np.array(
        [[index != UNKNOWN and tone in CHORDS[index].pitch_classes for tone in range(12)] for index in chord]
    )
    return max(
        _LAGS,
        key=lambda lag: (has_tone[np.searchsorted(start, moments + lag) - 1, pitch] * np.minimum(off - on, 0.5)).sum(),
    )


def _chord(label: str) -> int:
    match = _HARTE.fullmatch(label)
    if not match or re.search(r"\*b?3", label):
        return UNKNOWN
    root = pitch_class(parse_note(match[1]))
    bass = _DEGREE_SEMITONES[(int(match[5]) - 1) % 7] + match[4].count("#") - match[4].count("b") if match[5] else 0
    return chord_class(root, _REDUCED.get(match[2], match[2]), root + bass)
