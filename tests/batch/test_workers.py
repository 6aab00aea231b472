import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from harmonize.batch.job import Job
from harmonize.batch.run import run_batch
from harmonize.batch.workers import Workers
from harmonize.pipeline.networks import Networks
from harmonize.pipeline.plan import make_plan
from harmonize.reports import Style
from tests.builders import CLEAN, EXAMPLE, QUIRKS

PATHS = [str(path) for path in (CLEAN, EXAMPLE, QUIRKS / "web_page.mid", QUIRKS / "off_grid.mid")] * 3


class FragileJob(Job):
    def process(self, orders, score):
        if any(order.source.name == "poison.mid" for order in orders):
            os.kill(os.getpid(), signal.SIGKILL)
        return super().process(orders, score)


def outline(outcome):
    return outcome.summary.file, outcome.summary.status, outcome.summary.chords, outcome.summary.verdict


@pytest.mark.parametrize("one_device_process", [False, True])
def test_workers_keep_the_order_and_a_death_costs_one_file(one_device_process):
    shutil.copy(CLEAN, "poison.mid")
    job = FragileJob(make_plan(), (), Style())
    score = Networks(job.plan, "cpu").score
    expected = run_batch(PATHS, lambda chunks: job.in_this_process(chunks, score), None, False, 16)
    workers = Workers(job, 2, score, None if one_device_process else lambda: score)
    outcomes = list(run_batch([*PATHS[:4], "poison.mid", *PATHS[4:]], workers.run, None, False, 3))
    assert outcomes.pop(4).summary.error_code == "worker_died"
    assert list(map(outline, outcomes)) == list(map(outline, expected))


@pytest.fixture
def ray_head(monkeypatch):
    """A cluster in a network of its own: Ray probes cloud metadata addresses even with usage statistics off."""
    pytest.importorskip("ray")
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs Linux network namespaces and iproute2")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps every part of Ray on loopback.
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    # Ray's socket paths must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = (
            "start --head --block --include-dashboard=false --disable-usage-stats --node-ip-address 127.0.0.1"
            f" --port 6390 --num-cpus 2 --temp-dir {folder} --object-store-memory 200000000"
        )
        command = [*isolated, Path(sys.executable).with_name("ray"), *options.split()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as head:
            try:
                assert any("--block" in line for line in head.stdout)
                yield head.pid
            finally:
                head.terminate()


def descendants(pid):
    children = [
        int(child) for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]
    return [found for child in children for found in (child, *descendants(child))]


def test_ray_gives_the_local_results_even_when_a_worker_is_killed(cli, spawn, ray_head):
    Path("in").mkdir()
    for number, path in enumerate(PATHS * 12):
        shutil.copy(path, f"in/{number:03}.mid")
    inside = ["nsenter", f"--target={ray_head}", "--user", "--net", "--preserve-credentials"]
    process = spawn("analyze", "in", "--json", "--ray", "127.0.0.1:6390", prefix=inside)
    first = process.stdout.readline()
    actors = [pid for pid in descendants(ray_head) if b"_Actor" in Path(f"/proc/{pid}/cmdline").read_bytes()]
    os.kill(actors[0], signal.SIGKILL)
    reports = [json.loads(line) for line in [first, *process.stdout]]
    assert reports == cli("analyze", "in", "--json", "-j", "1").reports, process.stderr.read()[-900:]
    assert process.wait() == 1
