"""Whole recipes, losses and validation included, on the stand-in for Apple's GPU."""

import shutil
from pathlib import Path

import pytest

from tests.apple_gpu import plugged_in
from tests.builders import CLEAN
from tests.training.test_train import TINY_AUTHORSHIP, TINY_HARMONY, settings


@pytest.fixture
def tapped():
    Path("tapped").mkdir()
    for number in range(3):
        shutil.copy(CLEAN, f"tapped/{number}.mid")
        Path(f"tapped/{number}.beats").write_text("".join(f"{0.6 * beat}\t{beat % 4 + 1}\n" for beat in range(64)))
    return Path("tapped")


@pytest.mark.parametrize(
    ("recipe", "data", "tiny"),
    [
        ("harmony", "labelled", TINY_HARMONY),
        ("authorship", "tunes", TINY_AUTHORSHIP),
        ("beats", "tapped", settings(batch=2)),
    ],
)
def test_a_recipe_has_its_mps_kernels(cli, request, monkeypatch, recipe, data, tiny):
    folder = request.getfixturevalue(data)
    with plugged_in(monkeypatch) as gpu:
        ended = cli("train", recipe, "--data", folder.parts[0], "--device", "mps", *tiny, "--set", "steps=2")
    assert ended.status == 0, ended.err
    assert gpu.without_kernel() == []
