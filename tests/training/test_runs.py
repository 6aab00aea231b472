"""What surrounds every trainer."""

import sys
from pathlib import Path

import pandas as pd
import pytest
import torch

from harmonize.training.harmony import train


def too_large(_):
    torch.empty(2**60, dtype=torch.uint8)


@pytest.mark.parametrize(
    ("trainer", "cause"),
    [(lambda _: pd.read_excel("chords.xlsx"), "needs openpyxl, from the train extra"), (too_large, "--set batch=N")],
)
def test_what_the_machine_lacks_is_one_line(cli, monkeypatch, trainer, cause):
    pd.DataFrame([[1]]).to_excel("chords.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    monkeypatch.setattr(train, "train_harmony", trainer)
    ended = cli("train", "harmony", "--device", "cpu")
    assert (ended.status, ended.err.count("\n")) == (2, 1)
    assert cause in ended.err


def test_resuming_without_a_state_does_not_replace_the_checkpoint(cli, monkeypatch):
    Path("harmony.safetensors").write_bytes(b"hours of training")
    monkeypatch.setattr(train, "train_harmony", too_large)
    assert "no saved state" in cli("train", "harmony", "--out", ".", "--resume").err
    assert "nothing to resume" in cli("train", "harmony", "--out", "new", "--resume").err
