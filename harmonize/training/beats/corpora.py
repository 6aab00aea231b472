"""The files of `train/beats-files.csv`, each read as its corpus needs."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from harmonize.beats.onsets import Playing
from harmonize.errors import HarmonizeError
from harmonize.evaluation.beats import find_sets, read_beats
from harmonize.midi.reading import load_song
from harmonize.music.song import NOTE, Song
from harmonize.progress import tracked
from harmonize.store.bundle import bundled
from harmonize.training.beats.pieces import DOWNBEAT, OTHER_BEAT, UNKNOWN, Piece, grid_beats
from harmonize.training.cache import Record, cached
from harmonize.training.downloads import Upstream, locate
from harmonize.training.harmony.corpora import dilemmadata, pop909
from harmonize.training.lists import read_list
from harmonize.training.own_files import deal

CORPORA = {row["corpus"]: (row["repo"], row["commit"]) for row in read_list("beats-sources.csv")}
_FILES = "beats-files.csv"
STYLES = {"asap": "classical", "pop909": "pop", "dilemmadata": "scores", "lakh": "band", "mckenzie": "jazz"}
# Stored times are whole milliseconds.
_LAYOUT = {"notes": NOTE, "beats": np.dtype([("time", "i8"), ("mark", "i2")])}
_LEAST_MATCH, _LEAST_CHANGES = 0.6, 0.5
Labelled = tuple[Song, np.ndarray, np.ndarray]


def load(folder: Path | None) -> tuple[list[Piece], dict[str, str]]:
    """The pieces, and the version of each corpus. A folder without the corpora holds the user's own."""
    if folder and not any((folder / corpus).is_dir() for corpus in CORPORA):
        return _own_pieces(folder)
    rows = read_list(_FILES)
    files = [file for row in rows for file in _files_of(row["corpus"], row["path"])]
    root = locate(files, folder)

    def prepare() -> list[Record]:
        return [
            _record(STYLES[row["corpus"]], row["split"], *_read(root, row["corpus"], row["path"]))
            for row in tracked(rows, "Preparing")
        ]

    records = cached("beats", [bundled("train") / _FILES, *(root / file.local for file in files)], _LAYOUT, prepare)
    return list(map(_piece, records)), dict(CORPORA.values())


def _own_pieces(folder: Path) -> tuple[list[Piece], dict[str, str]]:
    pieces, digest = [], hashlib.sha256()
    for _, path, split in deal(path for paths in find_sets(folder).values() for path in paths):
        (beats, is_downbeat), data = read_beats(path), path.read_bytes()
        try:
            song = load_song(data)
        except HarmonizeError as error:
            raise HarmonizeError(error.code, f"{path}: {error}") from None
        if len(song.notes) and len(beats) > 1:
            marks = is_downbeat.astype(int) if is_downbeat.any() else np.full(len(beats), UNKNOWN)
            pieces.append(Piece("own", split, Playing.of(song), beats, marks))
            digest.update(data + beats.tobytes() + marks.tobytes())
    if {piece.split for piece in pieces} != {"train", "validation"}:
        raise HarmonizeError("no_data", f"{folder} must hold at least two pieces with notes and beats")
    return pieces, {"own pieces": digest.hexdigest()[:12]}


def _files_of(corpus: str, path: str) -> Iterator[Upstream]:
    named = [(corpus, path)]
    if corpus == "asap":
        named.append((corpus, path.removesuffix(".mid") + "_annotations.txt"))
    elif corpus == "pop909":
        named += [
            (corpus, f"{path.rpartition('/')[0]}/beat_midi.txt"),
            ("pop909-cl", f"POP909_processed/{Path(path).name}"),
        ]
    return (Upstream(f"{name}/{inner}", *CORPORA[name], inner) for name, inner in named)


def _read(root: Path, corpus: str, path: str) -> Labelled:
    source, *others = (root / file.local for file in _files_of(corpus, path))
    song = dilemmadata.read_piece(source)[0] if corpus == "dilemmadata" else load_song(source.read_bytes())
    if corpus == "asap":
        rows = [line.split("\t") for line in others[0].read_text(encoding="utf-8").splitlines()]
        marks = [DOWNBEAT if row[2].startswith("db") else OTHER_BEAT for row in rows]
        return song, np.array([float(row[0]) for row in rows]), np.array(marks)
    if corpus == "pop909":
        beats = np.loadtxt(others[0], usecols=0)
        return song, beats, _twin_marks(song, beats, *pop909.read_quantised(others[1]))
    return song, *grid_beats(song)


def _twin_marks(song: Song, beats: np.ndarray, twin: Song, labels: np.ndarray) -> np.ndarray:
    """A performance's downbeats are the bar lines of its quantised twin, if enough of those carry a chord change."""
    count, quarters, bars = np.arange(len(beats)), twin.timeline.quarters, twin.bars
    played = np.rint(4 * np.interp(song.timeline.seconds(song.notes["start"]), beats, count)).astype(int)
    written = np.rint(4 * quarters(twin.notes["start"])).astype(int)
    shifts = 4 * (round((played[0] - written[0]) / 4) + np.arange(-4, 5))
    matches = [
        np.isin((written + shift) * 128 + twin.notes["pitch"], played * 128 + song.notes["pitch"]).mean()
        for shift in shifts
    ]
    changes = np.rint(4 * quarters(labels["start"][np.diff(labels["chord"], prepend=-2) != 0]))
    if max(matches) < _LEAST_MATCH or np.isin(4 * bars.downbeat, changes).mean() < _LEAST_CHANGES:
        return np.full(len(beats), UNKNOWN)
    return np.where(np.isin(count - shifts[np.argmax(matches)] // 4, bars.downbeat), DOWNBEAT, OTHER_BEAT)


def _record(style: str, split: str, song: Song, seconds: np.ndarray, marks: np.ndarray) -> Record:
    notes, beats = song.notes.copy(), np.empty(len(seconds), _LAYOUT["beats"])
    for name in ("start", "end", "release"):
        notes[name] = np.rint(1000 * song.timeline.seconds(notes[name]))
    beats["time"], beats["mark"] = np.rint(1000 * seconds), marks
    return {"style": style, "split": split}, {"notes": notes, "beats": beats[np.diff(beats["time"], prepend=-1) > 0]}


def _piece(record: Record) -> Piece:
    about, arrays = record
    notes, beats = arrays["notes"], arrays["beats"]
    start, end, release = (notes[name] / 1000 for name in ("start", "end", "release"))
    playing = Playing(start, end, release, notes["pitch"].copy(), notes["velocity"].copy())
    return Piece(about["style"], about["split"], playing, beats["time"] / 1000, beats["mark"].copy())
