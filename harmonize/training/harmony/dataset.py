"""The pieces that a harmony recipe trains and validates on."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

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
from harmonize.training.harmony.arranging.composing import without_doubtful_keys
from harmonize.training.harmony.corpora import aligned, bps_fh, dilemmadata, mma, pop909, progressions, rwc
from harmonize.training.harmony.corpora.progressions import Progression
from harmonize.training.harmony.pieces import LABEL, Piece, labels_of
from harmonize.training.harmony.sampling import HarmonyData
from harmonize.training.lists import read_list

CORPORA = {row["corpus"]: (row["repo"], row["commit"]) for row in read_list("harmony-sources.csv")}
_LAYOUT = {"notes": NOTE, "labels": LABEL}
_SPLITS = "harmony-splits.csv"
_SONATAS = range(1, 33)
_VALIDATION_SONATAS = 3


class Dataset(NamedTuple):
    pieces: list[Piece]
    progressions: list[Progression]
    versions: dict[str, str]  # of each corpus


def load(data: HarmonyData, settings: HarmonySettings, folder: Path | None) -> Dataset:
    if (data.corpus == "bps-fh") != (settings.vocabulary == "functions"):
        raise HarmonizeError("bad_recipe", "the corpus bps-fh and the vocabulary functions only go together")
    if data.corpus == "bps-fh":
        return Dataset(load_bps_fh(folder, data.fold), [], dict([CORPORA["bps-fh"]]))
    # A folder holds the corpora if it has any of their files, and not merely a subfolder with such a name.
    if data.corpus == "mixed" and (folder is None or any((folder / file.local).is_file() for file in _listed_files())):
        return load_mixed(folder, data.played_charts)
    if folder is None:
        raise HarmonizeError("no_data", "this recipe trains on your own pieces; give their folder with --data")
    pieces = own_pieces.load_pieces(folder)
    content = b"".join(piece.song.notes.tobytes() + piece.labels.tobytes() for piece in pieces)
    return Dataset(pieces, [], {"own pieces": hashlib.sha256(content).hexdigest()[:12]})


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


def _rows() -> list[tuple[str, str, str]]:
    """Test pieces are never opened."""
    return [(row["corpus"], row["path"], row["split"]) for row in read_list(_SPLITS) if row["split"] != "test"]


def _listed_files() -> list[Upstream]:
    return [file for corpus, path, _ in _rows() for file in _files_of(corpus, path)]


def load_mixed(data: Path | None, played_charts: int) -> Dataset:
    """The training and validation pieces of the lists, and `played_charts` progressions as MMA plays them."""
    groups = (_listed_files(), aligned.files(), progressions.files())
    root = locate(list(dict.fromkeys(file for files in groups for file in files)), data)
    real = [one._replace(labels=without_doubtful_keys(one.labels)) for one in progressions.read_progressions(root)]

    def prepared(
        name: str, listing: str, files: list[Upstream], prepare: Callable[[], Iterator[Record]]
    ) -> list[Record]:
        sources = [bundled("train") / listing, *(root / file.local for file in files)]
        return cached(name, sources, _LAYOUT, lambda: list(prepare()))

    records = prepared("harmony", _SPLITS, groups[0], lambda: _split_list(root))
    records += prepared("aligned", aligned.LIST, groups[1], lambda: _aligned(root))
    if played_charts:
        records += prepared(
            f"charts-{played_charts}", progressions.LIST, groups[2], lambda: _charts(root, real, played_charts)
        )
    versions = dict(version for corpus, version in CORPORA.items() if corpus != "bps-fh")
    return Dataset(list(map(_piece, records)), real, versions)


def _split_list(root: Path) -> Iterator[Record]:
    for corpus, path, split in tracked(_rows(), "Preparing"):
        name, source = f"{corpus}/{path}", root / corpus / path
        if corpus == "dilemmadata":
            yield _record(name, "classical", split, *dilemmadata.read_piece(source))
        elif corpus == "rwc-pop":
            song, labels = rwc.read_labelled(source)
            yield _record(name, "band", split, song, labels_of(labels))
        else:
            quantised = pop909.read_quantised(source)
            yield _record(name, "pop", split, *quantised)
            if performed := pop909.read_performed(root / "pop909" / _performance(path), *quantised):
                yield _record(name, "performed", split, *performed)


def _aligned(root: Path) -> Iterator[Record]:
    for name, style, split, song, labels in aligned.read_pieces(root):
        if style == "jazz" and split == "train":
            labels = without_doubtful_keys(labels, song.timeline.ticks_per_beat)
        yield _record(name, style, split, song, labels_of(labels))


def _charts(root: Path, real: list[Progression], count: int) -> Iterator[Record]:
    for split, played in (("train", mma.play(real, count, seed=0)), ("validation", mma.validation_charts(root))):
        for name, song, labels in played:
            yield _record(name, "charts", split, song, labels_of(labels))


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
