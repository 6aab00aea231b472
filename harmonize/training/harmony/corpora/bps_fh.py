"""BPS-FH: first movements of the Beethoven sonatas, labelled in the paper's vocabulary."""

from pathlib import Path

import numpy as np
import pandas as pd

from harmonize.harmony.functions import FUNCTIONS, SPELLED_KEYS
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.music.song import Song, make_notes
from harmonize.music.timeline import Timeline
from harmonize.theory.key import Key
from harmonize.theory.pitch import parse_note
from harmonize.training.harmony.pieces import RESOLUTION, make_labels

_KINDS = {
    "M": "maj",
    "m": "min",
    "a": "aug",
    "d": "dim",
    "M7": "maj7",
    "m7": "min7",
    "D7": "7",
    "d7": "dim7",
    "h7": "hdim7",
    "a6": "Ger",
}
_ACCIDENTALS = str.maketrans("+-", "#b")
_FUNCTION_CLASSES = {function: index for index, function in enumerate(FUNCTIONS)}


def read_piece(folder: Path) -> tuple[Song, np.ndarray]:
    onset, pitch, length = np.loadtxt(folder / "notes.csv", delimiter=",", usecols=(0, 1, 3), unpack=True)
    chords = pd.read_excel(folder / "chords.xlsx", header=None, dtype=str)
    origin = np.floor(min(onset.min(), float(chords[0][0])))

    def tick(quarters: np.ndarray | float) -> np.ndarray:
        return np.rint((quarters - origin) * RESOLUTION).astype(np.int64)

    rows = []
    for start, end, key, degrees, quality, inversion in chords.iloc[:, :6].itertuples(index=False):
        degree, _, target = degrees.translate(_ACCIDENTALS).partition("/")
        function = _FUNCTION_CLASSES.get((target or "1", degree, _KINDS[quality], int(inversion)), UNKNOWN)
        spelled_key = SPELLED_KEYS.index(Key(parse_note(key.translate(_ACCIDENTALS)), key[0].islower()))
        rows.append((int(tick(float(start))), int(tick(float(end))), spelled_key, UNKNOWN, function))
    return Song(make_notes(tick(onset), tick(onset + length), pitch), Timeline(RESOLUTION)), make_labels(rows)
