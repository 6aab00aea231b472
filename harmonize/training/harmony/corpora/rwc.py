"""RWC Popular Music: full-band General MIDI, with Harte chords in seconds and no keys."""

import csv
import re
from pathlib import Path

import numpy as np

from harmonize.harmony.vocabulary import UNKNOWN, chord_class
from harmonize.midi.song import Song, load_song
from harmonize.theory.pitch import parse_note, pitch_class
from harmonize.training.harmony.pieces import make_labels

_HARTE = re.compile(r"([A-G][b#]*):(\w+)(?:\((.*)\))?(?:/([b#]*)(\d+))?")
_REDUCED = {"9": "7", "maj9": "maj7", "min9": "min7", "maj6": "maj", "min6": "min"}
_DEGREE_SEMITONES = (0, 2, 4, 5, 7, 9, 11)


def chords_path(midi: Path) -> Path:
    return midi.parents[2] / "chords" / midi.parent.name / f"{midi.stem}.csv"


def read_piece(path: Path) -> tuple[Song, np.ndarray]:
    song = load_song(path.read_bytes())
    tick = song.timeline.seconds.inverse
    with chords_path(path).open(encoding="utf-8", newline="") as file:
        rows = [
            (int(tick(float(row["t_start"]))), int(tick(float(row["t_end"]))), UNKNOWN, UNKNOWN, _chord(row["chord"]))
            for row in csv.DictReader(file, delimiter=";")
        ]
    return song, make_labels(rows)


def _chord(label: str) -> int:
    match = _HARTE.fullmatch(label)
    if not match or re.search(r"\*b?3", label):
        return UNKNOWN
    root = pitch_class(parse_note(match[1]))
    bass = _DEGREE_SEMITONES[(int(match[5]) - 1) % 7] + match[4].count("#") - match[4].count("b") if match[5] else 0
    return chord_class(root, _REDUCED.get(match[2], match[2]), root + bass)
