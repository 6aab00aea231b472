"""Whole recipes, losses and validation included, on the stand-in for Apple's GPU."""

import pytest

from tests.apple_gpu import plugged_in
from tests.training.test_train import TINY_AUTHORSHIP, TINY_HARMONY


@pytest.mark.parametrize(
    ("recipe", "data", "tiny"), [("harmony", "labelled", TINY_HARMONY), ("authorship", "tunes", TINY_AUTHORSHIP)]
)
def test_a_recipe_has_its_mps_kernels(cli, request, monkeypatch, recipe, data, tiny):
    folder = request.getfixturevalue(data)
    with plugged_in(monkeypatch) as gpu:
        ended = cli("train", recipe, "--data", folder.parts[0], "--device", "mps", *tiny, "--set", "steps=2")
    assert ended.status == 0, ended.err
    assert gpu.without_kernel() == []
