"""The model-composed scripts in `train/composed`, played into songs.

python -m harmonize.training.authorship.scripts DIR    writes the held-out scripts' pieces as MIDI files
"""

import random
import re
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import symusic

from harmonize.music.song import Song, make_notes
from harmonize.music.timeline import Timeline
from harmonize.store.bundle import bundled
from harmonize.theory.pitch import parse_note, pitch_class

_QUARTER = 480
_TAKES = 12
_CHORDS = {
    "": (0, 4, 7),
    "m": (0, 3, 7),
    "dim": (0, 3, 6),
    "sus2": (0, 2, 7),
    "sus4": (0, 5, 7),
    "7": (0, 4, 7, 10),
    "maj7": (0, 4, 7, 11),
    "m7": (0, 3, 7, 10),
    "m7b5": (0, 3, 6, 10),
    "9": (0, 4, 7, 10, 14),
    "maj9": (0, 4, 7, 11, 14),
    "m9": (0, 3, 7, 10, 14),
}
_SCALES = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "harmonic-minor": (0, 2, 3, 5, 7, 8, 11),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "pentatonic": (0, 2, 4, 7, 9),
    "minor-pentatonic": (0, 3, 5, 7, 10),
}


def _pitch(name: str, octave: int) -> int:
    return pitch_class(parse_note(name)) + 12 * (octave + 1)


class Sketch:
    """What a script writes on. Times are in quarter notes."""

    def __init__(self) -> None:
        self._notes: list[tuple[float, float, int, int]] = []

    def add(self, pitches: int | list[int] | str, start: float, length: float, part: int = 0, shift: int = 0) -> None:
        """`pitches` may be names, as in "C4,E4"."""
        if isinstance(pitches, str):
            pitches = [_pitch(name[:-1], int(name[-1])) for name in pitches.split(",")]
        for pitch in [pitches] if isinstance(pitches, int) else pitches:
            self._notes.append((start * _QUARTER, (start + length) * _QUARTER, pitch + shift, part))

    def write(self, text: str, start: float, part: int = 0, shift: int = 0, stretch: float = 1) -> float:
        """From words like "E5:1.5 C4,G4 r:2", in which a length holds until the next. Gives the time of the end."""
        length = 1.0
        for word in text.replace("|", " ").split():
            names, _, stated = word.partition(":")
            length = float(stated) * stretch if stated else length
            if names != "r":
                self.add(names, start, length, part, shift)
            start += length
        return start

    @staticmethod
    def chord(symbol: str, octave: int) -> list[int]:
        _, root, kind = re.split(r"^([A-G][#b]?)", symbol)
        return [_pitch(root, octave) + tone for tone in _CHORDS[kind]]

    @staticmethod
    def scale(name: str, octave: int, count: int) -> list[int]:
        tonic, mode = name.split()
        tones = _SCALES[mode]
        return [_pitch(tonic, octave) + 12 * (n // len(tones)) + tones[n % len(tones)] for n in range(count)]

    def song(self) -> Song:
        start, end, pitch, part = np.rint(self._notes).astype(np.int64).T
        return Song(make_notes(start, end, pitch, part), Timeline(_QUARTER))


class Take(NamedTuple):
    script: str
    style: str
    song: Song


def script_files(folder: str) -> list[Path]:
    return sorted((bundled("train") / "composed" / folder).glob("*.py"))


def play_scripts(folder: str) -> Iterator[Take]:
    """Each script under several seeds, without the takes that come out the same."""
    for path in script_files(folder):
        script, songs = runpy.run_path(str(path)), {}
        for seed in range(_TAKES):
            sketch = Sketch()
            script["compose"](sketch, random.Random(f"{path.stem} {seed}"))
            song = sketch.song()
            songs[song.notes.tobytes()] = song
        yield from (Take(path.stem, script["STYLE"], song) for song in songs.values())


def write_held_out(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, take in enumerate(play_scripts("held-out")):
        score: Any = symusic.Score(_QUARTER)
        for part in np.unique(take.song.notes["part"]):
            notes = take.song.notes[take.song.notes["part"] == part][["start", "end", "pitch", "velocity"]].tolist()
            track: Any = symusic.Track()
            track.notes.extend([symusic.Note(start, end - start, *rest) for start, end, *rest in notes])
            score.tracks.append(track)
        score.dump_midi(folder / f"{take.script}-{number}.mid")


if __name__ == "__main__":
    write_held_out(Path(sys.argv[1]))
