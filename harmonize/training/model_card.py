"""The README.md of a weights folder, written from what its checkpoints say about themselves.

`python -m harmonize.training.model_card weights` writes the bundled one.
"""

import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from harmonize.pipeline.tasks import TASKS
from harmonize.reports.text import printable
from harmonize.store import checkpoints
from harmonize.store.atomic import write_atomically
from harmonize.store.bundle import bundled
from harmonize.store.checkpoints import Checkpoint
from harmonize.store.figures import figure_lines
from harmonize.training.lists import read_list

_START = "---\nlibrary_name: harmonize\nlicense: other\ntags: [music, midi, chord-recognition]\n---\n\n# Checkpoints"
_INTRODUCTION = """ for harmonize

Small models for harmonize, a tool that analyses MIDI files. Use this folder with
`harmonize analyze song.mid --weights FOLDER`, or from the Hub with `--weights hf://OWNER/REPO`.
`harmonize weights list --json` shows each one's recipe, data versions and validation figures."""
_LICENCES = """\
**These weights were trained on public corpora, which include non-commercial data and files with no stated licence.**
The MIT licence of harmonize's code does not cover that data. Judge for yourself whether your use is allowed.
The music and its labels are the work of these corpora's authors. Repositories are on GitHub."""
_NOTES = tomllib.loads((files("harmonize.training") / "model_notes.toml").read_text(encoding="utf-8"))
_ORIGIN = "started from"


def write_model_card(folder: Path) -> None:
    """A README.md that was not written here is left alone."""
    card = folder / "README.md"
    if not card.exists() or card.read_bytes().startswith(_START.encode()):
        write_atomically(card, model_card(folder).encode())


def model_card(folder: Path) -> str:
    found = [checkpoints.read(path, kind) for kind in TASKS if (path := folder / checkpoints.file_name(kind)).exists()]
    paragraphs = [_START + _INTRODUCTION]
    if any(_ORIGIN in one.training["data"] or _sources(one.kind).keys() & one.training["data"] for one in found):
        paragraphs.append(_LICENCES)
    return "\n\n".join([*paragraphs, *(paragraph for one in found for paragraph in _section(one) if paragraph)]) + "\n"


def _section(checkpoint: Checkpoint) -> Iterator[str]:
    training, notes, shipped = checkpoint.training, _NOTES.get(checkpoint.kind, {}), _shipped(checkpoint.kind)
    yield f"## {checkpoint.path.name}"
    yield notes.get("about", "")
    steps = sum(training["steps"].values())
    yield f"Id `{checkpoint.id}`: recipe `{training['recipe']}`, seed {training['seed']}, {steps:,} steps."
    if not training["complete"]:
        yield "Training stopped at its time limit, before the recipe's end."
    yield _table(("Validation", "Figures"), *figure_lines(training["validation"]))
    if shipped and shipped.id == checkpoint.id:
        yield notes.get("limits", "")
        if page := notes.get("test_figures"):
            yield f"`{page}` in the project has the figures on test sets, and their method."
    versions = dict(training["data"])
    if origin := versions.pop(_ORIGIN, None):
        yield f"It started from checkpoint `{origin}`, so it also rests on that one's training data."
        if shipped and shipped.id == origin:
            versions |= shipped.training["data"]
    yield _table(("Training data", "Repository", "Version", "Licence"), *_credits(checkpoint.kind, versions))


def _shipped(kind: str) -> Checkpoint | None:
    path = bundled("weights") / checkpoints.file_name(kind)
    return checkpoints.read(path, kind) if path.exists() else None


def _credits(kind: str, versions: dict[str, str]) -> Iterator[tuple[str, ...]]:
    sources = _sources(kind)
    for name, version in versions.items():
        first, *others = version.split()
        shown = f"{len(others) + 1} commits" if others else first[:12]
        if licences := sources.get(name):
            titles = ", ".join(_NOTES["sources"].get(source, source) for source in licences)
            yield titles, name, shown, "; ".join(dict.fromkeys(licences.values()))
        else:
            yield name, "", shown, "as its source"


@cache
def _sources(kind: str) -> dict[str, dict[str, str]]:
    """By repository, the licence of each source that training reads. A list's first column names the source."""
    sources: dict[str, dict[str, str]] = defaultdict(dict)
    # A repository may also hold generators that are kept for the test.
    splits = defaultdict(set)
    for row in read_list("authorship-files.csv") if kind == "authorship" else ():
        splits[row["local_path"].split("/")[1]].add(row["split"])
    for row in read_list(f"{kind}-sources.csv"):
        source = next(iter(row.values()))
        for repository in row["repo"].split() if splits[source] != {"test"} else ():
            sources[repository][source] = row["licence"]
    return sources


def _table(head: tuple[str, ...], *rows: tuple[str, ...]) -> str:
    lines = ["| " + " | ".join(map(_cell, row)) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def _cell(text: str) -> str:
    """A set is named after a user's folder, and must stay text."""
    return re.sub(r"[\\|<>\[\]`*]", r"\\\g<0>", printable(text))


if __name__ == "__main__":
    write_atomically(Path(sys.argv[1], "README.md"), model_card(Path(sys.argv[1])).encode())
