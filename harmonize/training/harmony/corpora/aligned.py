"""Rock, karaoke and jazz MIDI files with people's chords, which a list places on them.

A row's `places` hold a word for each stretch from the file's start: its length in quarter notes, then `x` if it
has no label. Otherwise it has the source's next label, or after `@` the one of that number. A number after `^`
transposes this label and those that follow.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from harmonize.midi.container import read_midi
from harmonize.midi.reading import read_song
from harmonize.music.song import Song
from harmonize.music.timeline import Timeline
from harmonize.training.downloads import Upstream
from harmonize.training.harmony.corpora.karaoke import read_chord_events
from harmonize.training.harmony.corpora.labelled import Label, joined
from harmonize.training.harmony.corpora.sources import read_transcription, upstream_files
from harmonize.training.lists import read_list

LIST = "harmony-aligned.csv"
_PLACE = re.compile(r"([\d.]+)(x?)(?:@(\d+))?(?:\^(-?\d+))?")


def files() -> list[Upstream]:
    return upstream_files(row[column] for row in read_list(LIST) for column in ("midi", "labels") if row[column])


def read_pieces(root: Path) -> Iterator[tuple[str, str, str, Song, list[Label]]]:
    """Each file's name, set, split, song and labels."""
    for row in read_list(LIST):
        yield row["midi"], row["set"], row["split"], *read_piece(root, row)


def read_piece(root: Path, row: dict[str, str]) -> tuple[Song, list[Label]]:
    midi = read_midi((root / row["midi"]).read_bytes())
    song = read_song(midi)
    if row["labels"]:
        source = read_transcription(root, row["labels"], row["part"]).labels
    else:
        source = [Label(0, 0, None, chord) for chord in read_chord_events(midi, row["part"])]
    return song, joined(_placed(source, row["places"], song.timeline))


def _placed(source: list[Label], places: str, timeline: Timeline) -> Iterator[Label]:
    quarters, index, shift = 0.0, -1, 0
    for length, is_gap, jump, transposition in _PLACE.findall(places):
        start, quarters = quarters, quarters + float(length)
        if not is_gap:
            index, shift = int(jump or index + 1), int(transposition or shift)
            first, last = timeline.quarters.inverse([start, quarters]).tolist()
            yield source[index].transposed(shift)._replace(start=first, end=last)
