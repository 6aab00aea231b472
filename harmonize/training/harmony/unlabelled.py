"""Music of the authorship corpus, on which only a teacher's answers can be learned."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harmonize.errors import HarmonizeError
from harmonize.music.song import Song
from harmonize.training.downloads import Upstream
from harmonize.training.lists import read_list

_MOST_FILES, _FEWEST_NOTES, _MOST_NOTES = 450, 24, 3000


def files(source: str) -> list[Upstream]:
    listed = [
        Upstream(f"authorship/{row['local_path']}", row["repo"], row["commit"], row["upstream_path"])
        for row in read_list("authorship-files.csv")
        if row["split"] == "train" and row["local_path"].split("/")[1] == source
    ]
    if not listed:
        raise HarmonizeError("bad_recipe", f"authorship-files.csv has no training files of {source!r}")
    return listed[:_MOST_FILES]


def read_pieces(root: Path, source: str) -> Iterator[tuple[str, Song]]:
    from harmonize.training.authorship.importers import read_songs

    file_format = next(row["format"] for row in read_list("authorship-sources.csv") if row["source"] == source)
    for file in files(source):
        for song in read_songs(root / file.local, file_format, _MOST_FILES):
            if len(song.notes) >= _FEWEST_NOTES:
                yield file.local, replace(song, notes=song.notes[:_MOST_NOTES])
