"""Checkpoints from folders, and from a loopback Hub through the real client."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from harmonize.store import checkpoints
from harmonize.store.bundle import bundled
from tests.builders import CLEAN
from tests.servers import serving

HARMONY = (bundled("weights") / "harmony.safetensors").read_bytes()


def with_header(**header):
    return safetensors.numpy.save(
        {"weight": np.zeros(2)}, {"harmonize": json.dumps(header)} if header else {"format": "pt"}
    )


UNUSABLE = {
    "cut": (HARMONY[:5000], "corrupt"),
    "flipped": (HARMONY[:-9] + bytes([HARMONY[-9] ^ 1]) + HARMONY[-8:], "do not match its id"),
    "foreign": (with_header(), "some other model"),
    "newer": (with_header(format=checkpoints.FORMAT + 1), "newer format"),
    "swapped": ((bundled("weights") / "authorship.safetensors").read_bytes(), "holds the authorship model"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_checkpoint_is_one_line_and_never_a_fallback(cli, monkeypatch, name):
    content, cause = UNUSABLE[name]
    Path("harmony.safetensors").write_bytes(content)
    monkeypatch.setenv("HARMONIZE_WEIGHTS", ".")
    ended = cli("analyze", CLEAN, "--json")
    assert (ended.status, ended.out, ended.err.count("\n")) == (2, "", 1)
    assert cause in ended.err
    assert cli("analyze", CLEAN, "--json", "--weights", "bundled").status == 0


def test_list_shows_source_id_size_and_figures(cli):
    shutil.copytree(bundled("weights"), "mine")
    out = cli("weights", "list", "--weights", "mine").out
    assert all(word in out for word in ("source mine", checkpoints.load("mine", "harmony").id, " MB", "roman"))


def answer(path):
    match path.split("/")[1:]:
        case ["someone", "ours", "resolve", revision, name] if revision != "gone":
            body = (bundled("weights") / name).read_bytes()
        case ["someone", "ours", *_]:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        case ["someone", "bert", *_]:
            return 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": "b" * 40}, b""
        case ["someone", "cut", *_]:
            body = UNUSABLE["cut"][0]
        case _:
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
    return 200, {"X-Repo-Commit": "a" * 40, "ETag": f'"{hashlib.sha256(body).hexdigest()}"'}, body


@pytest.fixture
def hub(spawn, tmp_path):
    with serving(answer) as (address, asked):

        def call(*arguments, **variables):
            outside = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
            ours = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hub"), "NO_PROXY": "127.0.0.1"}
            process = spawn(*arguments, env=outside | ours | variables, text=True)
            return *process.communicate(), process.returncode

        yield call, asked


def test_pull_then_work_offline(hub):
    call, asked = hub
    assert call("weights", "pull", "hf://someone/ours@v1")[2] == 0
    assert any("/v1/" in path for path in asked)
    asked.clear()
    out, _, status = call("analyze", CLEAN, "--json", "--weights", "hf://someone/ours@v1", HF_HUB_OFFLINE="1")
    assert (status, json.loads(out)["key"], asked) == (0, "F major", [])


@pytest.mark.parametrize(
    ("source", "offline", "cause"),
    [
        ("someone/ours", "1", "not cached"),
        ("someone/nothing", "0", "no such repository"),
        ("someone/ours@gone", "0", "no such revision"),
        ("someone/bert", "0", "no harmonize model"),
        ("someone/cut", "0", "corrupt"),
        ("some one/x", "0", "Repo id"),
        ("someone", "0", "OWNER/REPO"),
    ],
)
def test_hub_failures_get_one_line(hub, source, offline, cause):
    out, err, status = hub[0]("analyze", CLEAN, "--weights", f"hf://{source}", HF_HUB_OFFLINE=offline)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_bundled_weights_touch_no_network():
    code = (
        "import sys; used = []; sys.addaudithook(lambda event, _: event.startswith('socket.') and used.append(event));"
        "from harmonize.cli.app import run; print(run(['analyze', sys.argv[1], '--quiet']), used)"
    )
    assert subprocess.run([sys.executable, "-c", code, CLEAN], capture_output=True, text=True).stdout == "0 []\n"
