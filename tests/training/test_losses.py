"""Each loss of the harmony paper, against its definition."""

import math

import numpy as np
import pytest
import torch

from harmonize.harmony.model import Logits
from harmonize.training.harmony.losses import HarmonyLoss, LossSettings

# A common and a rare class.
COUNTS = np.array([16_000, 1])


def loss_of(name, part, label, progress=0.0, **settings):
    """On two frames, for which the network has no opinion."""
    weights = {"change_weight": 0, "key_weight": 0, "chord_weight": 0} | {f"{part}_weight": 1}
    loss = HarmonyLoss(LossSettings(name, **weights, **settings), COUNTS, torch.device("cpu"))
    two, one = torch.zeros(1, 2, 2), torch.zeros(1, 2)
    labels = [*[torch.full((1, 2), label)] * 5, torch.ones(1)]
    return loss(Logits(one, two, two, one, torch.zeros(1, 2, 12)), labels, progress).item()


@pytest.mark.parametrize(
    ("name", "part", "label", "options", "expected"),
    [
        ("cross_entropy", "chord", 1, {}, math.log(2)),
        ("cross_entropy", "tones", 1, {}, 12 * math.log(2)),
        ("cross_entropy", "tones", -1, {}, 0),
        ("focal", "chord", 1, {}, 0.5**4 * math.log(2)),
        ("focal", "change", 1, {}, 0.93 * 0.5**4 * math.log(2)),
        ("focal_change", "change", 0, {}, 0.07 * 0.5**4 * math.log(2)),
        ("focal_change", "chord", 1, {}, math.log(2)),
        ("cross_entropy_then_focal", "key", 1, {"progress": 0.6}, math.log(2)),
        ("cross_entropy_then_focal", "key", 1, {"progress": 0.8}, 0.5**4 * math.log(2)),
        ("ldam", "chord", 1, {}, math.log(1 + math.exp(2))),
        ("ldam", "chord", 0, {}, math.log(1 + math.exp(2 * 16_000**-0.25))),
        ("equalisation", "chord", 0, {"ignore_chance": 1.0}, 0),
        ("equalisation", "chord", 1, {"ignore_chance": 1.0}, math.log(2)),
    ],
)
def test_a_loss(name, part, label, options, expected):
    assert loss_of(name, part, label, **options) == pytest.approx(expected, abs=1e-5)
