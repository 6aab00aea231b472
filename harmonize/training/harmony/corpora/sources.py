"""Where a listed path comes from, and the importer that reads it. A path starts with its corpus's folder."""

from collections.abc import Iterable
from pathlib import Path

from harmonize.training.downloads import Upstream
from harmonize.training.harmony.corpora import jazz_charts, rock
from harmonize.training.harmony.corpora.labelled import Transcription
from harmonize.training.lists import read_list

_READERS = {
    ("cocopops", ".txt"): rock.read_billboard,
    ("cocopops", ".hum"): rock.read_rolling_stone,
    ("isophonics", ".jams"): rock.read_isophonics,
    ("uspop", ".lab"): rock.read_uspop,
    ("jazz-progressions", ".txt"): jazz_charts.read_imaginary,
}


def upstream_files(paths: Iterable[str]) -> list[Upstream]:
    versions = {row["corpus"]: (row["repo"], row["commit"]) for row in read_list("harmony-sources.csv")}
    places = (path.partition("/") for path in dict.fromkeys(paths))
    return [Upstream(f"{corpus}/{path}", *versions[corpus], path) for corpus, _, path in places]


def read_transcription(root: Path, path: str, title: str) -> Transcription:
    """`title` picks the tune where a file holds many."""
    corpus, file = path.partition("/")[0], root / path
    if corpus == "ireal":
        return jazz_charts.read_ireal(file, title)
    return _READERS[corpus, file.suffix](file.read_text(encoding="utf-8"))
