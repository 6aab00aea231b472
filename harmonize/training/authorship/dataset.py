"""The pieces that an authorship recipe learns from."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from harmonize.authorship.evidence import FEWEST_ONSETS
from harmonize.authorship.line import onset_count, read_line
from harmonize.evaluation.groups import find_groups
from harmonize.music.song import NOTE, Song
from harmonize.music.timeline import Timeline
from harmonize.progress import tracked
from harmonize.training.authorship.importers import read_songs
from harmonize.training.authorship.scripts import play_scripts
from harmonize.training.cache import Record, cached
from harmonize.training.downloads import Upstream, commits, locate
from harmonize.training.harmony.corpora import aligned
from harmonize.training.harmony.corpora.sources import upstream_files
from harmonize.training.lists import read_list
from harmonize.training.own_files import deal

_MOST_NOTES = 6000
_MOST_TUNES = 1000
_PLAYED_JAZZ = "mckenzie"
# The path, the format, and the fields of its compositions.
_File = tuple[Path, str, dict[str, Any]]


class Origin(IntEnum):
    """How a piece is used in training. Names cannot say that, since a user's folders give them."""

    CORPUS = 0
    SCRIPT = 1
    IMITATION = 2
    CHORD_LOOP = 3
    STEM = 4


@dataclass(frozen=True)
class Composition:
    source: str
    # What is held out as a whole: a generator family, or a human source.
    family: str
    # Pieces of a style are weighed against each other, so that style cannot stand in for authorship.
    style: str
    is_melody: bool
    human: bool
    split: str
    song: Song
    origin: Origin = Origin.CORPUS
    # For a generator that the classifier learns to recognise: the human source that is most like it.
    recognised_against: str = ""


def load(folder: Path | None) -> tuple[list[Composition], dict[str, str]]:
    """The training and validation pieces, and their versions. Test pieces are never opened."""
    if folder and is_own(folder):
        files, versions = _own_files(folder)
        return _read(files), versions
    files, versions = _listed_files(folder)
    return _read(files) + _scripted(), versions


def is_own(folder: Path | None) -> bool:
    return folder is not None and not any((folder / "authorship" / row["local_path"]).is_file() for row in _rows())


def _rows() -> list[dict[str, str]]:
    return [row for row in read_list("authorship-files.csv") if row["split"] != "test"]


def load_played_jazz(folder: Path | None) -> tuple[list[Composition], dict[str, str]]:
    """Piano from the harmony corpora, and its version. Without it, freely played music is accused the most."""
    rows = [row for row in read_list(aligned.LIST) if row["midi"].startswith(f"{_PLAYED_JAZZ}/")]
    upstream = upstream_files(row["midi"] for row in rows)
    root = locate(upstream, folder)
    pieces = _read([_described(root / row["midi"], _PLAYED_JAZZ, row["split"]) for row in rows])
    return pieces, commits(upstream)


def _read(files: list[_File]) -> list[Composition]:
    by_source = defaultdict(list)
    for file in files:
        by_source[file[2]["source"]].append(file)
    return [piece for own in tracked(list(by_source.values()), "Preparing") for piece in _read_source(own)]


def _scripted() -> list[Composition]:
    return [
        Composition(take.script, take.script, take.style, False, False, "train", take.song, Origin.SCRIPT)
        for take in play_scripts("training")
        if onset_count(read_line(take.song)) >= FEWEST_ONSETS
    ]


def _read_source(files: list[_File]) -> list[Composition]:
    """Each source is cached on its own, so that a new one does not have the others read again."""

    def prepare() -> list[Record]:
        records: list[Record] = []
        for number, (path, file_format, _) in enumerate(files):
            for song in read_songs(path, file_format, _MOST_TUNES):
                if onset_count(read_line(song)) >= FEWEST_ONSETS:
                    timeline = [song.timeline.division, song.timeline.tempos[:1000]]
                    records.append(({"file": number, "timeline": timeline}, {"notes": song.notes[:_MOST_NOTES]}))
        return records

    records = cached("authorship", [path for path, _, _ in files], {"notes": NOTE}, prepare)
    return [
        Composition(**files[found["file"]][2], song=Song(arrays["notes"], Timeline(*found["timeline"])))
        for found, arrays in records
    ]


@cache
def _sources() -> dict[str, dict[str, str]]:
    return {row["source"]: row for row in read_list("authorship-sources.csv")}


def _described(path: Path, name: str, split: str) -> _File:
    source = _sources()[name]
    fields = {
        "source": name,
        "family": source["held_out_with"],
        "style": source["balanced_within"],
        "is_melody": source["texture"] == "melody",
        "human": source["label"] == "human",
        "split": split,
        "recognised_against": source["recognised_against"],
    }
    return path, source["format"], fields


def _listed_files(folder: Path | None) -> tuple[list[_File], dict[str, str]]:
    rows = _rows()
    upstream = [
        Upstream(f"authorship/{row['local_path']}", row["repo"], row["commit"], row["upstream_path"]) for row in rows
    ]
    root = locate(upstream, folder)
    files = [
        _described(root / file.local, row["local_path"].split("/")[1], row["split"])
        for row, file in zip(rows, upstream, strict=True)
    ]
    return files, commits(upstream)


def _own_files(folder: Path) -> tuple[list[_File], dict[str, str]]:
    """Each side of a group is a source. With few groups, its files are dealt into families at random."""
    groups, files, digest = find_groups(folder), [], hashlib.sha256()
    for group, sides in groups.items():
        for label, paths in sides.items():
            for rank, path, split in deal(map(Path, paths)):
                digest.update(path.read_bytes())
                fields = {
                    "source": f"{group}/{label}",
                    "family": f"{group}/{label}/{rank % 5 if len(groups) < 5 else 0}",
                    "style": group,
                    "is_melody": True,
                    "human": label == "human",
                    "split": split,
                    "recognised_against": f"{group}/human" if label != "human" else "",
                }
                files.append((path, "midi", fields))
    return files, {"own pieces": digest.hexdigest()[:12]}


def sample(pieces: list[Composition], per_source: int, rng: np.random.Generator) -> list[Composition]:
    by_source: dict[str, list[Composition]] = {}
    for index in rng.permutation(len(pieces)):
        by_source.setdefault(pieces[index].source, []).append(pieces[index])
    return [piece for found in by_source.values() for piece in found[:per_source]]
