"""The pieces that a harmony recipe trains and validates on."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from harmonize.errors import HarmonizeError
from harmonize.harmony.settings import HarmonySettings
from harmonize.music.song import NOTE, Song
from harmonize.music.timeline import Timeline
from harmonize.progress import tracked
from harmonize.store.bundle import bundled
from harmonize.training.cache import Record, cached
from harmonize.training.downloads import Upstream, locate
from harmonize.training.harmony import own_pieces
from harmonize.training.harmony.corpora import bps_fh, dilemmadata, pop909, rwc
from harmonize.training.harmony.pieces import LABEL, Piece
from harmonize.training.harmony.sampling import HarmonyData
from harmonize.training.lists import read_list

CORPORA = {row["corpus"]: (row["repo"], row["commit"]) for row in read_list("harmony-sources.csv")}
_LAYOUT = {"notes": NOTE, "labels": LABEL}
_SPLITS = "harmony-splits.csv"
_SONATAS = range(1, 33)
_VALIDATION_SONATAS = 3


def load(data: HarmonyData, settings: HarmonySettings, folder: Path | None) -> tuple[list[Piece], dict[str, str]]:
    """The recipe's pieces, and the version of each corpus."""
    if (data.corpus == "bps-fh") != (settings.vocabulary == "functions"):
        raise HarmonizeError("bad_recipe", "the corpus bps-fh and the vocabulary functions only go together")
    if data.corpus == "bps-fh":
        return load_bps_fh(folder, data.fold), dict([CORPORA["bps-fh"]])
    if data.corpus == "mixed" and (folder is None or any((folder / corpus).is_dir() for corpus in CORPORA)):
        return load_mixed(folder), dict(version for corpus, version in CORPORA.items() if corpus != "bps-fh")
    if folder is None:
        raise HarmonizeError("no_data", "this recipe trains on your own pieces; give their folder with --data")
    pieces = own_pieces.load_pieces(folder)
    content = b"".join(piece.song.notes.tobytes() + piece.labels.tobytes() for piece in pieces)
    return pieces, {"own pieces": hashlib.sha256(content).hexdigest()[:12]}


def _upstream(corpus: str, path: str | Path) -> Upstream:
    path = Path(path).as_posix()
    return Upstream(f"{corpus}/{path}", *CORPORA[corpus], path)


def _performance(path: str) -> Path:
    number = Path(path).stem.strip()
    return Path("POP909", number, f"{number}.mid")


def _files_of(corpus: str, path: str) -> Iterator[Upstream]:
    yield _upstream(corpus, path)
    if corpus == "pop909-cl":
        yield _upstream("pop909", _performance(path))
        yield _upstream("pop909", _performance(path).with_name("beat_midi.txt"))
    elif corpus == "rwc-pop":
        yield _upstream(corpus, rwc.chords_path(Path(path)))


def load_mixed(data: Path | None) -> list[Piece]:
    """The training and validation pieces of the split list. Test pieces are never opened."""
    rows = [(row["corpus"], row["path"], row["split"]) for row in read_list(_SPLITS) if row["split"] != "test"]
    files = [file for corpus, path, _ in rows for file in _files_of(corpus, path)]
    root = locate(files, data)

    def prepare() -> list[Record]:
        records = []
        for corpus, path, split in tracked(rows, "Preparing"):
            name, source = f"{corpus}/{path}", root / corpus / path
            if corpus == "dilemmadata":
                records.append(_record(name, "classical", split, *dilemmadata.read_piece(source)))
            elif corpus == "rwc-pop":
                records.append(_record(name, "band", split, *rwc.read_piece(source)))
            else:
                quantised = pop909.read_quantised(source)
                records.append(_record(name, "pop", split, *quantised))
                if performed := pop909.read_performed(root / "pop909" / _performance(path), *quantised):
                    records.append(_record(name, "performed", split, *performed))
        return records

    return list(
        map(
            _piece,
            cached("harmony", [bundled("train") / _SPLITS, *(root / file.local for file in files)], _LAYOUT, prepare),
        )
    )


def load_bps_fh(data: Path | None, fold: int) -> list[Piece]:
    """The fold is the test split; three sonatas of the next fold are for validation."""
    names = [f"BPS_FH_Dataset/{number}" for number in _SONATAS]
    root = locate(
        [_upstream("bps-fh", f"{name}/{file}") for name in names for file in ("notes.csv", "chords.xlsx")], data
    )
    validation = [number for number in _SONATAS if number % 4 == (fold + 1) % 4][1::3][:_VALIDATION_SONATAS]
    pieces = []
    for number, name in zip(_SONATAS, names, strict=True):
        split = "test" if number % 4 == fold else "validation" if number in validation else "train"
        pieces.append(Piece(name, "classical", split, *bps_fh.read_piece(root / "bps-fh" / name)))
    return pieces


def _record(name: str, style: str, split: str, song: Song, labels: np.ndarray) -> Record:
    timeline = [song.timeline.division, song.timeline.tempos, song.timeline.meters]
    return {"name": name, "style": style, "split": split, "timeline": timeline}, {"notes": song.notes, "labels": labels}


def _piece(record: Record) -> Piece:
    about, arrays = record
    song = Song(arrays["notes"], Timeline(*about["timeline"]))
    return Piece(about["name"], about["style"], about["split"], song, arrays["labels"])
