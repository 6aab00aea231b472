"""Songs and charts without notes, to be arranged for training."""

from pathlib import Path
from typing import Literal, NamedTuple

from harmonize.training.downloads import Upstream
from harmonize.training.harmony.corpora import barring
from harmonize.training.harmony.corpora.labelled import Label, joined
from harmonize.training.harmony.corpora.sources import read_transcription, upstream_files
from harmonize.training.harmony.pieces import RESOLUTION
from harmonize.training.lists import read_list

LIST = "harmony-progressions.csv"
_JAZZ = ("ireal/", "jazz-progressions/")


class Progression(NamedTuple):
    name: str
    genre: Literal["jazz", "rock"]
    beats_per_bar: int
    # On whole beats of RESOLUTION ticks, without gaps, from a downbeat at tick 0 to the end of a bar.
    labels: list[Label]


def files() -> list[Upstream]:
    return upstream_files(row["path"] for row in read_list(LIST))


def read_progressions(root: Path, split: str = "train") -> list[Progression]:
    """The validation split holds the charts of the tunes that validate on jazz."""
    found = (read_progression(root, row["path"], row["title"]) for row in read_list(LIST) if row["split"] == split)
    return [progression for progression in found if progression.labels]


def read_progression(root: Path, path: str, title: str = "") -> Progression:
    beats, labels = read_transcription(root, path, title)
    if beats is None:
        beats, labels = barring.BEATS, barring.in_bars(joined(labels))
    labels = joined(label._replace(start=_on_beat(label.start), end=_on_beat(label.end)) for label in joined(labels))
    genre: Literal["jazz", "rock"] = "jazz" if path.startswith(_JAZZ) else "rock"
    return Progression(f"{path}#{title}" if title else path, genre, beats, _trimmed(labels, beats * RESOLUTION))


def _on_beat(tick: int) -> int:
    """A change half way between beats is a push, which belongs to the later one."""
    return (tick + RESOLUTION // 2) // RESOLUTION * RESOLUTION


def _trimmed(labels: list[Label], bar: int) -> list[Label]:
    """From the bar of the first chord to the end of the last one's."""
    rows = [row for row, label in enumerate(labels) if label.chord]
    if not rows:
        return []
    first, *_ = labels = labels[rows[0] : rows[-1] + 1]
    lead = first.start // bar * bar
    labels[-1] = labels[-1]._replace(end=-(-labels[-1].end // bar) * bar)
    labels = [Label(lead, first.start, first.key, None), *labels]
    return joined(label._replace(start=label.start - lead, end=label.end - lead) for label in labels)
