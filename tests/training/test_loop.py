"""The gradient loop, on a model of two layers."""

import os
import sys
from pathlib import Path

import pytest
import torch
from torch import nn

from harmonize.errors import HarmonizeError
from harmonize.training import loop
from harmonize.training.loop import Run, Schedule, fit
from harmonize.training.recipes import Recipe


def train(
    resume=False, data="songs", versions=None, loss=lambda model: model(torch.randn(4, 3)).square().mean(), **schedule
):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 2))
    run = Run(Recipe("tiny", {}, {}), Path(), Path(data), torch.device("cpu"), 0, resume)
    run.data_versions = versions or {"own pieces": "aaa"}
    fit(run, "tiny", model, Schedule(**{"steps": 4, "warmup_steps": 1} | schedule), lambda *_: loss(model), dict, ())
    return model


def test_resuming_goes_by_what_the_data_holds_not_where_it_lies():
    train()
    train(resume=True, data="moved")
    with pytest.raises(HarmonizeError, match=r"other data \(own pieces differs"):
        train(resume=True, versions={"own pieces": "bbb"})


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_matrices_decay_and_biases_do_not(optimizer):
    def without_gradient(decay):
        return train(
            loss=lambda model: 0 * model(torch.ones(3)).sum(),
            optimizer=optimizer,
            steps=1,
            learning_rate=0.1,
            weight_decay=decay,
        )

    for decayed, kept in zip(without_gradient(0.5), without_gradient(0), strict=True):
        assert torch.allclose(decayed.weight, 0.95 * kept.weight)
        assert torch.equal(decayed.bias, kept.bias)


def test_adam_follows_the_schedule_in_every_layer():
    """Its first step moves each weight by the rate, which the warm-up makes a tenth."""
    before = train(optimizer="adam", steps=1, learning_rate=0)
    after = train(optimizer="adam", steps=1, learning_rate=0.1, warmup_steps=10)
    for old, new in zip(before.parameters(), after.parameters(), strict=True):
        assert torch.allclose((new - old).abs(), torch.tensor(0.01), atol=1e-4)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's mappings from /proc")
def test_a_resumed_state_is_not_mapped_when_it_is_replaced(monkeypatch):
    """Windows refuses to replace a mapped file."""
    train(steps=2)
    mapped = []
    monkeypatch.setattr(
        loop,
        "write_atomically",
        lambda path, _: mapped.append(str(path.resolve()) in Path("/proc/self/maps").read_text()),
    )
    train(resume=True)
    assert mapped
    assert not any(mapped)


def test_curves_that_a_spreadsheet_has_locked_do_not_end_the_run(monkeypatch, capfd):
    def replace(source, target, replace=os.replace):
        if Path(target).name == "curves.csv":
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace)
    train()
    assert "cannot update curves.csv" in capfd.readouterr().err


def test_divergence_is_named():
    with pytest.raises(HarmonizeError, match="diverged at step 1"):
        train(loss=lambda model: model(torch.ones(3)).sum() * float("nan"))
