"""From a score to a verdict."""

from dataclasses import replace

import pytest

from harmonize.authorship.inference import summarise
from harmonize.authorship.task import AuthorshipTask
from harmonize.midi.reading import load_song
from harmonize.pipeline.networks import load_network
from harmonize.store import checkpoints
from harmonize.task import Hints
from tests.builders import EXAMPLE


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
