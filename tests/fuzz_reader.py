"""Coverage-guided fuzzing of the reader, outside CI (needs atheris):

python -m tests.fuzz_reader -max_total_time=600 -max_len=2048 -rss_limit_mb=6000 NEW_EMPTY_FOLDER tests/data/quirks
"""

import sys

import numpy as np

from harmonize.errors import HarmonizeError
from harmonize.midi.container import LABEL_TRACK_NAME, read_midi
from harmonize.midi.reading import load_song, read_song
from harmonize.midi.splice import splice
from harmonize.midi.tracks import LABEL_TRACK_MARK
from tests.builders import END, body, meta

LABELS = body([(0, meta(3, LABEL_TRACK_NAME)), (0, meta(0x7F, LABEL_TRACK_MARK)), (99_999, meta(5, b"C "))]) + END


def check(data):
    """Any bytes are refused with our own error, or give a song that splicing leaves as it is."""
    try:
        midi = read_midi(data)
        song = read_song(midi)
        assert len(song.bars.start)
    except HarmonizeError:
        return
    notes = song.notes
    assert ((notes["start"] >= 0) & (notes["start"] < notes["end"]) & (notes["end"] <= notes["release"])).all()
    copy = splice(midi, LABELS)
    times = ["start", "end", "release", "pitch"]
    assert np.array_equal(load_song(copy).notes[times], notes[times])
    assert splice(read_midi(copy), LABELS) == copy


if __name__ == "__main__":
    import atheris

    for name, module in list(sys.modules.items()):
        if name.startswith("harmonize.midi."):
            members = [member for member in vars(module).values() if getattr(member, "__module__", "") == name]
            for function in (found for member in members for found in (member, *vars(member).values())):
                if hasattr(function, "__code__"):
                    atheris.instrument_func(function)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
