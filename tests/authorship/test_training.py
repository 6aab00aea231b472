"""Training on a user's folders, and the scripts and thresholds of the shipped recipe."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import harmonize
from harmonize.store import checkpoints
from harmonize.training.authorship import kept_examples, scripts
from harmonize.training.authorship.calibrating import HeldOut
from harmonize.training.authorship.examples import Examples
from harmonize.training.authorship.fitting import ClassifierSettings, Fitter
from tests.builders import midi_file, note_events

SIZES = {"steps": 2, "batch": 2, "units": 4, "embedding": 4, "window": 16, "hidden_units": 4}
TINY = [
    word
    for name, value in (
        SIZES | {"negatives_per_style": 4, "classifier_steps": 10, "recogniser_steps": 10, "folds": 2}
    ).items()
    for word in ("--set", f"{name}={value}")
]


@pytest.fixture
def train(cli):
    rng = np.random.default_rng(0)
    for label in ("human", "generated"):
        Path("group", label).mkdir(parents=True)
        for number in range(12):
            notes = [(240 * step, 240 * step + 240, int(rng.integers(55, 75))) for step in range(24)]
            Path("group", label, f"{number}.mid").write_bytes(midi_file(note_events(notes)))

    def call(group, *more):
        shutil.copytree("group", Path(f"data-{group}", group), dirs_exist_ok=True)
        ended = cli("train", "authorship", "--data", f"data-{group}", "-o", group, "--device", "cpu", *TINY, *more)
        assert ended.status == 0, ended.err
        return checkpoints.load(group, "authorship")

    return call


def test_a_groups_name_changes_nothing(train):
    assert train("folk").id == train("home-made").id == train("authorship").id


def test_resuming_measures_again_only_for_other_examples(train, monkeypatch):
    made, make = [], kept_examples.make_examples
    monkeypatch.setattr(kept_examples, "make_examples", lambda *given: made.append(1) or make(*given))
    assert train("folk").id == train("folk", "--resume").id
    fewer = train("folk", "--resume", "--set", "features=['rhythm']")
    assert (fewer.config["features"], len(made)) == ([["rhythm", 15]], 1)
    train("folk", "--resume", "--set", "negatives_per_style=5")
    assert len(made) == 2


def test_an_unknown_feature_is_refused_before_any_training(cli):
    ended = cli("train", "authorship", "--set", "features=['rythm']")
    assert (ended.status, ended.err.count("\n")) == (2, 1)
    assert "no feature 'rythm'" in ended.err


def held_out(shifts):
    """Sources of 2,000 pieces whose logit is twice the true log-odds, but for each source's shift."""
    rng = np.random.default_rng(0)
    source = np.repeat(list(shifts), 2000)
    human, alike = np.char.startswith(source, "human"), np.full(len(source), "train")
    logit = 2 * rng.normal(np.where(human, 4.5, -4.5), 3) + np.repeat(list(shifts.values()), 2000)
    material = np.full((len(source), 3), 10**6)
    examples = Examples((), material, material, source, source, alike, human, alike, np.zeros(len(source)))
    found = HeldOut(examples, np.tile(logit[:, None], 3), np.zeros(material.shape))
    return found, found.with_thresholds(found.best_curve(found.logit), ClassifierSettings())


def test_calibration_finds_the_true_odds():
    _, calibration = held_out({"human": 0, "model": 0})
    assert calibration.log_odds(np.array([-4, 0, 4]), 10**6) == pytest.approx([-2, 0, 2], abs=0.2)
    assert calibration.human_above == 0.75


def test_no_one_human_source_is_accused_too_often():
    found, calibration = held_out({**{f"human {n}": 4 for n in range(5)}, "human, odd": -8, "model": 0})
    accused = found.figures(calibration)["called_generated_by_human_source"]
    assert accused["human, odd"] == pytest.approx(ClassifierSettings().worst_false_accusations, abs=0.002)


def two_styles():
    """People and a generator in each, and only the first generator leaves a mark, which the general logit ignores."""
    rng = np.random.default_rng(0)
    source = np.repeat(["folk people", "folk model", "pop people", "pop model"], 200)
    inputs = rng.normal(size=(len(source), 3, 4)).astype(np.float32)
    inputs[source == "folk model", :, 3] += 8
    style, human = np.char.partition(source, " ")[:, 0], np.char.endswith(source, "people")
    layout, split = (("rhythm", 3), ("mean_state", 1)), np.full(len(source), "train")
    return Examples(
        layout, inputs, np.ones((len(source), 3)), source, source, style, human, split, np.zeros(len(source))
    )


@pytest.mark.parametrize(("held_out", "recognised"), [("", True), ("folk people", False)])
def test_a_generator_is_recognised_only_against_its_own_people(held_out, recognised):
    examples = two_styles()
    settings = ClassifierSettings(classifier_steps=50, hidden_units=4, recogniser_steps=300, recogniser_margin=0)
    fitter = Fitter(examples, settings, 0, {"folk model": "folk people"})
    logit = fitter.fit(examples.source != held_out).read(fitter.scaled)[0]
    assert (np.median(logit[examples.source == "folk model"]) < -2) == recognised
    assert np.median(logit[examples.human]) > -1


def test_no_script_is_both_trained_on_and_held_out():
    training, kept_out = ({path.name for path in scripts.script_files(name)} for name in ("training", "held-out"))
    assert min(len(training), len(kept_out)) > 10
    assert not training & kept_out


def test_the_bundled_model_catches_scripts_that_it_never_saw():
    scripts.write_held_out(Path("pieces"))
    analyzer = harmonize.Analyzer("cpu", only="authorship")
    verdicts = [found.authorship.verdict for found in analyzer.analyze_many(sorted(Path("pieces").iterdir())[::3])]
    assert verdicts.count("likely_generated") > 0.4 * len(verdicts)
    assert verdicts.count("likely_human") < 0.06 * len(verdicts)
