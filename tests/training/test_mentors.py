from pathlib import Path

import numpy as np
import pytest
import torch

from harmonize.harmony.frames import frame_height
from harmonize.harmony.task import HarmonyTask
from harmonize.store import checkpoints
from harmonize.task import Hints
from harmonize.training.feeding import Feed
from harmonize.training.harmony import unlabelled
from harmonize.training.harmony.mentors import Mentors
from harmonize.training.lists import read_list
from harmonize.training.recipes import load_recipe

TINY = """
task = "harmony"
based_on = "harmony"
model = { channels = 4, attention_channels = 2, hidden_channels = 4, window_frames = 32, near_tokens = 8 }
data = { tune_decoding = false }
teacher = { styles = ["songs"], ramp_steps = 1 }
training = { steps = 3, batch = 2 }
finishing = { step_share = 0 }
"""


@pytest.fixture
def train(cli, labelled):
    def run(variants, *more):
        Path("mentor.toml").write_text(TINY)
        Path("student.toml").write_text(f'{TINY}mentors = {{ recipe = "mentor.toml", variants = {variants} }}')
        return cli("train", "student.toml", "--data", labelled.parent, "--device", "cpu", *more)

    return run


def test_a_student_learns_from_its_mentors_and_a_resume_keeps_them(train):
    assert train([[], ["channels=6"]]).status == 0
    student = checkpoints.load("runs/student", "harmony")
    files = {path: path.stat().st_mtime_ns for path in Path("runs/student/.cache").rglob("harmony.safetensors")}
    mentors = [checkpoints.read(path, "harmony") for path in files]
    assert sorted(mentor.config["model"]["channels"] for mentor in mentors) == [4, 6]
    assert all(mentor.id in Path("runs/student/README.md").read_text() for mentor in mentors)

    assert train([[], ["channels=6"]], "--resume").status == 0
    assert checkpoints.load("runs/student", "harmony").id == student.id
    assert files == {path: path.stat().st_mtime_ns for path in files}
    assert train([[]], "--out", "other").status == 0
    assert checkpoints.load("other", "harmony").id != student.id


def test_time_that_runs_out_among_the_mentors_leaves_no_untaught_model(train):
    assert "--resume goes on" in train([[]], "--max-minutes", "0").err
    assert not Path("runs/student/harmony.safetensors").exists()
    assert train([[]], "--resume").status == 0
    assert checkpoints.load("runs/student", "harmony").training["complete"]


def test_a_mentor_that_reads_other_inputs_is_refused(train):
    assert "own features" in train([["inputs=voices"]]).err


def test_mentors_that_agree_answer_as_one_of_them():
    shipped = checkpoints.load("bundled", "harmony")
    settings = HarmonyTask.load(shipped, Hints()).settings
    frames = torch.rand(1, frame_height(settings.features), settings.window_frames)
    mentors = Mentors([shipped, shipped], settings)
    joint, own = mentors(frames), mentors.networks[0](frames)
    assert torch.allclose(joint.chord.softmax(2), own.chord.softmax(2), atol=1e-5)
    assert torch.allclose(joint.tones, own.tones)


def noise(rng):
    return "about", [rng.integers(100, size=4), rng.random(4)]


def test_a_batch_depends_on_its_step_and_not_on_who_draws_it_or_where_the_run_began():
    alone, helped = (Feed(noise, (0, 1), 5, torch.device("cpu"), workers) for workers in (0, 2))
    expected = [alone(step)[1][0].tolist() for step in range(5)]
    assert [helped(step)[1][0].tolist() for step in range(2, 5)] == expected[2:]
    assert len(np.unique(expected, axis=0)) == 5


def test_a_recipe_takes_what_it_does_not_say_from_its_base(tmp_path):
    (path := tmp_path / "own.toml").write_text(TINY)
    own, base = (load_recipe(name, []).values for name in (str(path), "harmony"))
    assert own["training"] == base["training"] | {"steps": 3, "batch": 2}
    assert own["loss"] == base["loss"]


def test_unlabelled_music_comes_only_from_training_files():
    splits = {f"authorship/{row['local_path']}": row["split"] for row in read_list("authorship-files.csv")}
    sources = load_recipe("harmony-distilled", []).values["data"]["unlabelled"]
    assert {splits[file.local] for source in sources for file in unlabelled.files(source)} == {"train"}
