from pathlib import Path

import numpy as np
import pytest

from tests.builders import CLEAN, EXAMPLE, ROOT, midi_file, note_events


@pytest.fixture
def labelled():
    """A folder that `evaluate harmony` reads: two pieces, with the chords that they were composed on."""
    folder = Path("labelled", "songs")
    folder.mkdir(parents=True)
    for path in (CLEAN, EXAMPLE):
        (folder / path.name).write_bytes(path.read_bytes())
        (folder / f"{path.stem}.csv").write_bytes(
            (ROOT / "tests" / "data" / "labels" / f"{path.stem}.csv").read_bytes()
        )
    return folder


@pytest.fixture
def tunes():
    """A group whose "human" tunes repeat a phrase and whose "generated" ones wander."""
    rng = np.random.default_rng(0)
    for label in ("human", "generated"):
        Path("tunes", "folk", label).mkdir(parents=True)
        for number in range(20):
            pitches = np.tile(rng.choice([60, 62, 64, 65, 67], 8), 6) if label == "human" else rng.integers(50, 80, 48)
            notes = [(240 * step, 240 * step + 240, int(pitch)) for step, pitch in enumerate(pitches)]
            Path("tunes", "folk", label, f"{number}.mid").write_bytes(midi_file(note_events(notes)))
    return Path("tunes")
