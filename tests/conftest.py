import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest
import torch
from hypothesis import settings

import harmonize
from harmonize.cli.app import run
from tests.builders import ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
torch.set_num_threads(1)


class Ended(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def reports(self):
        return [json.loads(line) for line in self.data.splitlines()]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("HARMONIZE_WEIGHTS", raising=False)


@pytest.fixture(scope="session")
def analyzer():
    return harmonize.Analyzer("cpu", weights="bundled")


@pytest.fixture
def cli(capfdbinary):
    """Runs a command line in this process."""

    def call(*arguments):
        capfdbinary.readouterr()
        status = run([os.fspath(argument) for argument in arguments])
        out, err = capfdbinary.readouterr()
        return Ended(status, out, err.decode())

    return call


@pytest.fixture
def spawn():
    """Starts a command line as a process of its own."""
    started = []

    def start(*arguments, prefix=(), **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen([*prefix, sys.executable, "-m", "harmonize", *arguments], **pipes | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
