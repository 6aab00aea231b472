"""From a score to a verdict."""

import math
from dataclasses import replace

import numpy as np
import pytest

from harmonize.authorship.classifier import UNCALIBRATED, Classifier
from harmonize.authorship.evidence import Evidence
from harmonize.authorship.features import SIGNALS
from harmonize.authorship.inference import summarise
from harmonize.authorship.task import AuthorshipTask
from harmonize.midi.reading import load_song
from harmonize.pipeline.networks import load_network
from harmonize.store import checkpoints
from harmonize.task import Hints
from tests.builders import CLEAN, EXAMPLE, block_chords, midi_file, note_events


@pytest.fixture(scope="module")
def judge():
    """The example piece, judged by the bundled model with some of its calibration changed."""
    checkpoint = checkpoints.load("bundled", "authorship")
    task = AuthorshipTask.load(checkpoint, Hints())
    evidence = task.prepare(load_song(EXAMPLE.read_bytes()))
    (summary,) = summarise(load_network(task, checkpoint), [evidence.inputs], 8)

    def call(**changes):
        classifier = replace(task.classifier, calibration=replace(task.classifier.calibration, **changes))
        return classifier.judge(evidence, summary)

    return call


@pytest.mark.parametrize(
    ("below", "above", "familiar_within", "expected"),
    [
        (0.001, 0.002, 1e9, ("likely_generated", None)),
        (-0.002, -0.001, 1e9, ("likely_human", None)),
        (-0.001, 0.001, 1e9, ("uncertain", "weak_evidence")),
        (0, 0, 1e9, ("uncertain", "weak_evidence")),
        (0.001, 0.002, 0, ("uncertain", "unfamiliar_music")),
        (-0.002, -0.001, 0, ("uncertain", "unfamiliar_music")),
    ],
)
def test_each_verdict_begins_past_its_threshold(judge, below, above, familiar_within, expected):
    score = judge().p_human
    found = judge(generated_below=score + below, human_above=score + above, familiar_within=familiar_within)
    assert (found.verdict, found.reason) == expected


def test_the_bundled_verdicts_need_odds_of_three_to_one():
    calibration = checkpoints.load("bundled", "authorship").config["calibration"]
    assert 0.05 < calibration["generated_below"] <= 0.25
    assert 0.75 <= calibration["human_above"] < 0.95


C_G_AM_F = [(60, 64, 67), (55, 59, 62), (57, 60, 64), (53, 57, 60)]
LOOPS = {
    "whole bars": block_chords(C_G_AM_F * 4),
    "for minutes": block_chords(C_G_AM_F * 32),
    "over a bass": block_chords([(chord[0] - 24, *chord) for chord in C_G_AM_F] * 8),
    "on every beat": block_chords([chord for chord in C_G_AM_F for _ in range(4)] * 4, 480),
    "broken": block_chords([chord[n : n + 1] for chord in C_G_AM_F for n in (0, 2, 1, 2) * 2] * 4, 240),
    "two-five-one": block_chords([(50, 60, 65, 69), (43, 59, 62, 65), (48, 59, 64, 67), (48, 59, 64, 67)] * 8),
}


@pytest.mark.parametrize("name", LOOPS)
def test_anyone_could_have_written_a_bare_chord_loop(analyzer, name):
    found = analyzer.analyze(midi_file(note_events(LOOPS[name]))).authorship
    assert found.verdict == "uncertain"
    assert 0.3 < found.p_human < 0.7


@pytest.mark.parametrize("path", [CLEAN, EXAMPLE], ids=lambda path: path.stem)
def test_signals_add_up_to_the_log_odds_and_come_strongest_first(analyzer, path):
    found = analyzer.analyze(path).authorship
    weights = [signal.weight for signal in found.signals]
    assert sorted(signal.name for signal in found.signals) == sorted(SIGNALS)
    assert sum(weights) == pytest.approx(math.log(found.p_human / (1 - found.p_human)), abs=0.01)
    assert weights == sorted(weights, key=abs, reverse=True)


def judged_by_hand(material=100, **calibration):
    """Every feature is at its top rank, 1.7. Rhythm counts against; form and harmony count only together."""
    names = ("lags", "bar_likeness", "rhythm", "melody", "harmony", "surprise")
    together = np.array([[0], [1], [0], [0], [1], [0]]) / 1.7
    weight = np.array([[0, 0], [0, 0], [-1 / 1.7, 0], [0, 0], [0, 0], [0, 0], [3, 0]])
    classifier = Classifier(
        tuple((name, 1) for name in names),
        *(np.repeat([[0.0], [1.0]], 6, 1), together, -np.ones(1), weight, np.zeros(2), np.zeros((1, 6)), np.ones(1)),
        replace(UNCALIBRATED, **calibration),
    )
    return classifier.judge(Evidence(np.empty(0), dict.fromkeys(names, np.full(1, 2.0)), 100, material), {})


def test_each_signal_gets_its_own_share():
    shares = {signal.name: signal.weight for signal in judged_by_hand().signals}
    assert shares == dict.fromkeys(SIGNALS, 0) | {"form": 1.5, "harmony": 1.5, "rhythm": -1}


def test_less_music_moves_the_score_toward_a_half():
    scores = [judged_by_hand(material, half_trusted_material=20).p_human for material in (20, 40)]
    assert scores == pytest.approx([1 / (1 + math.exp(-1)), 1 / (1 + math.exp(-1.6))], abs=1e-4)
