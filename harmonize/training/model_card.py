"""The README.md of a weights folder, written from what its checkpoints say about themselves."""

from collections.abc import Iterator
from pathlib import Path

from harmonize.pipeline.tasks import TASKS
from harmonize.store import checkpoints
from harmonize.store.atomic import write_atomically
from harmonize.store.bundle import bundled
from harmonize.store.checkpoints import Checkpoint
from harmonize.store.figures import figure_lines
from harmonize.training.lists import read_list

_FRONT_MATTER = "---\nlibrary_name: harmonize\nlicense: other\ntags: [music, midi, chord-recognition]\n---\n"
_NOTES = {
    "harmony": "Harmony Transformer v2: keys, chords and Roman numerals. It knows Western tonal music.",
    "authorship": (
        "A multiplicative LSTM with a logistic regression on top. Its score is evidence, not proof: a generator"
        " that it has not seen can pass for a person, and a person writing in a style it has not seen can score low."
    ),
}


def write_model_card(folder: Path) -> None:
    """A README.md that was not written here is left alone."""
    found = [checkpoints.read(path, kind) for kind in TASKS if (path := folder / checkpoints.file_name(kind)).exists()]
    card = folder / "README.md"
    if not card.exists() or card.read_bytes().startswith(f"{_FRONT_MATTER}\n# Checkpoints".encode()):
        lines = [
            _FRONT_MATTER,
            "# Checkpoints for harmonize",
            "",
            "Use this folder with `harmonize analyze song.mid --weights FOLDER`.",
        ]
        write_atomically(
            card, "\n".join([*lines, *(line for checkpoint in found for line in _section(checkpoint)), ""]).encode()
        )


def _section(checkpoint: Checkpoint) -> Iterator[str]:
    training = checkpoint.training
    steps = sum(training["steps"].values())
    yield from ("", f"## {checkpoint.path.name}", "", _NOTES.get(checkpoint.kind, ""), "")
    yield f"Id `{checkpoint.id}`: recipe `{training['recipe']}`, seed {training['seed']}, {steps:,} steps."
    if not training["complete"]:
        yield "Training stopped at its time limit, before the recipe's end."
    yield from ("", "| Validation | Figures |", "|---|---|")
    yield from (f"| {name} | {figures} |" for name, figures in figure_lines(training["validation"]))
    yield from ("", *_credits(training["data"]))


def _credits(versions: dict[str, str]) -> Iterator[str]:
    licences: dict[str, set[str]] = {}
    for row in (row for path in bundled("train").glob("*-sources.csv") for row in read_list(path.name)):
        licences.setdefault(row["repo"], set()).add(row["licence"])
    if "started from" in versions or licences.keys() & versions.keys():
        yield "The music and its labels are the work of these corpora's authors. Mind their licences: the public"
        yield "corpora include non-commercial data and files with no stated licence."
        yield ""
    yield from ("| Training data | Version | Licence |", "|---|---|---|")
    for name, version in versions.items():
        yield f"| {name} | {version[:12]} | {'; '.join(sorted(licences.get(name, ['as its source'])))} |"
