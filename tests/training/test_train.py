import json
import os
import re
from pathlib import Path

import pandas as pd
import pytest

import harmonize
from harmonize.pipeline.tasks import TASKS
from harmonize.store import checkpoints
from harmonize.store.bundle import bundled
from harmonize.training import loop
from harmonize.training.recipes import load_recipe
from tests.builders import CLEAN, ROOT, block_chords, midi_file, note_events


def settings(**values):
    return [word for name, value in values.items() for word in ("--set", f"{name}={value}")]


TINY_HARMONY = settings(
    steps=6, batch=4, channels=4, attention_channels=2, hidden_channels=4, window_frames=32, dropout=0.1
) + settings(near_tokens=8, short_share=0.3, styles=["songs"], ramp_steps=2, step_share=0.2)
TINY_AUTHORSHIP = settings(
    steps=5,
    batch=4,
    units=8,
    embedding=4,
    window=24,
    negatives_per_style=10,
    classifier_steps=60,
    recogniser_steps=60,
    folds=2,
)


def test_a_seed_gives_the_same_weights_also_across_a_resume(cli, labelled, monkeypatch):
    def train(out, *more):
        assert (
            cli(
                "train", "harmony", "--data", labelled.parent, "--out", out, "--device", "cpu", *TINY_HARMONY, *more
            ).status
            == 0
        )
        return checkpoints.load(out, "harmony")

    unbroken = train("unbroken")
    with monkeypatch.context() as patch:
        seconds = iter(range(0, 10**6, 10))
        patch.setattr(loop, "time", type("Clock", (), {"monotonic": lambda: next(seconds)}))
        stopped = train("broken", "--max-minutes", "0.9")
    assert 0 < stopped.training["steps"]["harmony"] < 6
    assert not stopped.training["complete"]
    assert train("broken", "--resume").id == unbroken.id != train("other", "--seed", "1").id
    assert Path("broken/curves.csv").read_text() == Path("unbroken/curves.csv").read_text()
    assert {"recipe", "settings", "seed", "steps", "data", "validation"} <= unbroken.training.keys()
    assert unbroken.id in Path("unbroken/README.md").read_text()
    assert harmonize.analyze(CLEAN, weights="unbroken").versions["harmony"] == unbroken.id

    again = ("train", "harmony", "--data", labelled.parent, "--out", "unbroken", *TINY_HARMONY)
    assert "--resume" in cli(*again).err
    assert "other values for training" in cli(*again, "--resume", "--set", "batch=2").err
    assert checkpoints.load("unbroken", "harmony").id == unbroken.id


def test_a_fine_tune_that_learns_nothing_changes_nothing(cli, labelled, analyzer):
    ended = cli("train", "harmony-finetune", "--data", labelled, *settings(steps=2, batch=2, learning_rate=0))
    tuned = harmonize.analyze(CLEAN, weights="runs/harmony-finetune")
    assert (tuned.chords, tuned.key_confidence) == ((before := analyzer.analyze(CLEAN)).chords, before.key_confidence)
    assert re.search(r"Before and after, on 1 held-out .* chord (\S+) -> \1,", ended.err)


@pytest.mark.parametrize(
    ("origin", "steps", "rate"), [("bundled", 15, 0.02), (ROOT / "tests/data/release-77cb192", 60, 0.1)]
)
def test_fine_tuning_learns_from_a_set_whatever_its_name(cli, labelled, origin, steps, rate):
    for path in labelled.glob("*.csv"):
        path.write_text(path.read_text().replace(",maj,", ",sus4,"))
    labelled.rename(labelled.with_name("loops"))
    recipe = settings(steps=steps, batch=2, warmup_steps=1, learning_rate=rate, start_from=origin, mix="{loops=0}")
    assert cli("train", "harmony-finetune", "--data", labelled.parent, *recipe).status == 0
    tuned = checkpoints.load("runs/harmony-finetune", "harmony")
    assert tuned.training["data"]["started from"] == checkpoints.load(str(origin), "harmony").id
    assert "sus4" in {chord.quality for chord in harmonize.analyze(CLEAN, weights="runs/harmony-finetune").chords}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("mix={sogns=1}", "no style or set named 'sogns'"),
        ("finishing.mix={songs=-1}", "a number from 0 up"),
        ("channels=8", "channels cannot change"),
    ],
)
def test_a_recipe_that_does_not_fit_is_refused_before_any_step(cli, labelled, setting, cause):
    ended = cli("train", "harmony-finetune", "--data", labelled, "--set", setting)
    assert (ended.status, ended.err.count("\n"), list(Path("runs").rglob("*.state"))) == (2, 1, [])
    assert cause in ended.err


@pytest.fixture(scope="module")
def sonatas(tmp_path_factory):
    """BPS-FH's layout, with V65/V and V in E flat major."""
    root = tmp_path_factory.mktemp("data")
    for number in range(1, 33):
        folder = root / "bps-fh" / "BPS_FH_Dataset" / str(number)
        folder.mkdir(parents=True)
        notes = [(onset, pitch) for onset, chord in ((-1, (57, 60, 63, 65)), (3, (58, 62, 65))) for pitch in chord]
        (folder / "notes.csv").write_text("".join(f"{onset},{pitch},0,4,0,0\n" for onset, pitch in notes))
        rows = [[-1, 3, "E-", "5/5", "D7", 1, "V65/V"], [3, 7, "E-", 5, "M", 0, "V"]]
        pd.DataFrame(rows).to_excel(folder / "chords.xlsx", header=False, index=False)
    return root


TINY_PAPER = settings(
    channels=16, attention_channels=8, hidden_channels=8, window_frames=32, batch=4, encoder_layers=1, decoder_layers=1
)


def test_the_paper_checkpoint_learns_functions_and_works_in_analyze(cli, sonatas):
    assert (
        cli(
            "train",
            "harmony-paper",
            "--data",
            sonatas,
            *TINY_PAPER,
            *settings(steps=200, learning_rate=0.03, dropout=0),
        ).status
        == 0
    )
    assert checkpoints.load("runs/harmony-paper", "harmony").training["validation"]["test fold"]["function"] == 1
    piece = midi_file(note_events(block_chords([(57, 60, 63, 65), (58, 62, 65)])))
    chords = harmonize.analyze(piece, weights="runs/harmony-paper").chords
    assert [(chord.key, chord.roman, chord.symbol) for chord in chords] == [
        ("Eb major", "V65/V", "F7/A"),
        ("Eb major", "V", "Bb"),
    ]


@pytest.mark.parametrize("recipe", ["authorship", "authorship-paper"])
def test_authorship_learns_from_a_users_folder(cli, tunes, recipe):
    assert cli("train", recipe, "--data", tunes, *TINY_AUTHORSHIP).status == 0
    figures = json.loads(cli("evaluate", "authorship", tunes, "--weights", f"runs/{recipe}", "--json", "-j", "1").out)
    assert figures["groups"]["folk"]["auc"] > 0.75


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("nothing",), "no recipe"),
        (("harmony", "--set", "stpes=1"), "no setting 'stpes'"),
        (("harmony", "--set", "steps=many"), "cannot be 'many'"),
        (("harmony", "--set", "loss=hinge"), "cannot be 'hinge'"),
        (("harmony", "--set", "heads=5"), "heads must divide"),
        (("harmony", "--set", "near_tokens=7"), "must divide the window"),
        (("harmony", "--set", "share=1"), "must be below 1"),
        (("harmony-paper", "--set", "styles=['classical']"), "a teacher needs"),
        (("harmony", "--set", "mix={pop='x'}"), "mix"),
        (("harmony", "--data", "."), "no MIDI file"),
        (("harmony-paper", "--data", "."), "lacks 64 listed files"),
    ],
)
def test_mistakes_get_one_line(cli, arguments, cause):
    ended = cli("train", *arguments)
    assert (ended.status, ended.err.count("\n")) == (2, 1)
    assert cause in ended.err


@pytest.mark.parametrize("kind", TASKS)
def test_the_shipped_weights_come_from_the_committed_recipes(kind):
    checkpoint = checkpoints.load("bundled", kind)
    recipe = load_recipe(checkpoint.training["recipe"], []).values
    assert checkpoint.training["complete"]
    assert os.path.getsize(checkpoint.path) < 12e6
    assert checkpoint.id in (bundled("weights") / "README.md").read_text()
    for table in recipe.keys() - {"task"}:
        assert recipe[table] == {name: checkpoint.training["settings"][table].get(name) for name in recipe[table]}
