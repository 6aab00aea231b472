import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from harmonize.batch import executors, workers
from harmonize.batch.job import Job, Order
from harmonize.batch.run import run_batch
from harmonize.batch.workers import Workers
from harmonize.errors import HarmonizeError
from harmonize.pipeline.networks import Networks
from harmonize.pipeline.plan import make_plan
from harmonize.pipeline.sources import read_source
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
    pool = Workers(job, 2, score, None if one_device_process else lambda: score)
    outcomes = list(run_batch([*PATHS[:4], "poison.mid", *PATHS[4:]], pool.run, None, False, 3))
    assert outcomes.pop(4).summary.error_code == "worker_died"
    assert list(map(outline, outcomes)) == list(map(outline, expected))


@pytest.mark.parametrize("one_device_process", [False, True])
def test_a_scoring_error_is_named_and_costs_one_file(one_device_process):
    job = Job(make_plan(only="authorship"), (), Style())
    networks, seen = Networks(job.plan, "cpu"), []
    job.process([Order(read_source(EXAMPLE), {})], lambda inputs: seen.extend(inputs) or networks.score(inputs))

    def score(inputs):
        if any(np.array_equal(entry["authorship"], seen[0]["authorship"]) for entry in inputs):
            raise ValueError("bad shape")
        return networks.score(inputs)

    pool = Workers(job, 2, score, None if one_device_process else lambda: score)
    summaries = [outcome.summary for outcome in run_batch([PATHS[0], PATHS[1], PATHS[0]], pool.run, None, False, 2)]
    assert [summary.error_code or "ok" for summary in summaries] == ["ok", "internal_error", "ok"]
    assert "ValueError: bad shape" in summaries[1].error


def test_spawned_workers_give_the_same_results_and_the_parent_does_without_torch(cli, monkeypatch):
    expected = cli("analyze", *PATHS[:4], "--json", "-j", "1").reports
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="darwin", maxsize=sys.maxsize))
    monkeypatch.setattr(executors, "_FILES_PER_SPAWNED_WORKER", 2)
    monkeypatch.setattr(executors, "Workers", lambda job, _, *scorers: Workers(job, 1, *scorers))
    monkeypatch.setattr(Networks, "__init__", None)
    assert cli("analyze", *PATHS[:4], "--json", "-j", "2", "--device", "cpu").reports == expected


@pytest.mark.parametrize(
    ("platform", "files", "count"), [("linux", 8, 2), ("darwin", 8, None), ("linux", 10**6, 96), ("win32", 10**6, 60)]
)
def test_how_many_workers_each_system_gets(monkeypatch, platform, files, count):
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform=platform, maxsize=sys.maxsize))
    monkeypatch.setattr(executors, "Workers", lambda _, count, *__: SimpleNamespace(run=count))
    execute, _ = executors.choose_executor(Job(make_plan(), (), Style()), files, "cpu", 96, None)
    assert (None if callable(execute) else execute) == count


def no_memory(_):
    raise HarmonizeError("out_of_memory", "too little free memory")


def no_torch():
    raise OSError("The paging file is too small")


@pytest.mark.parametrize(
    ("score", "make_scorer", "cause"),
    [(no_memory, None, "too little"), (None, lambda: no_memory, "too little"), (None, no_torch, "paging file")],
)
def test_a_fault_of_the_machine_ends_the_run_and_blames_no_file(score, make_scorer, cause):
    pool = Workers(Job(make_plan(), (), Style()), 2, score, make_scorer)
    with pytest.raises(HarmonizeError, match=cause):
        next(run_batch(PATHS[:2], pool.run, None, False, 1))


HEAD, GPU_NODE = {"CPU": 2.0}, {"CPU": 4.0, "GPU": 2.0}


@pytest.mark.parametrize(
    ("nodes", "free_gpus", "count", "device", "seats"),
    [
        ([HEAD, GPU_NODE], 2, 99, None, [(0.5, None)] * 4 + [(0, "cpu")] * 2),
        ([HEAD, GPU_NODE], 2, 99, "cuda", [(0.5, "cuda")] * 4),
        ([HEAD, GPU_NODE], 2, 2, None, [(1, None)] * 2),
        ([HEAD, GPU_NODE], 0, 99, None, [(0, "cpu")] * 6),
        ([HEAD, GPU_NODE], 2, 3, "cpu", [(0, "cpu")] * 3),
        ([{}], 0, 99, None, [(0, "cpu")]),
    ],
)
def test_ray_asks_for_a_gpu_only_where_there_is_one(nodes, free_gpus, count, device, seats):
    plan_seats = pytest.importorskip("harmonize.batch.ray_cluster").plan_seats
    assert plan_seats(nodes, free_gpus, count, device) == seats
    with pytest.raises(HarmonizeError, match="no node of the cluster has a GPU"):
        plan_seats([HEAD], 0, count, "cuda")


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


HOLD_A_CPU = """
import ray, sys
ray.init("127.0.0.1:6390")
ray.get(ray.util.placement_group([{"CPU": 1}]).ready())
print("held", flush=True)
sys.stdin.read()
"""


def test_ray_gives_the_local_results_on_a_busy_cluster_even_when_a_worker_is_killed(cli, spawn, ray_head):
    Path("in").mkdir()
    for number, path in enumerate(PATHS * 7):
        shutil.copy(path, f"in/{number:03}.mid")
    inside = ["nsenter", f"--target={ray_head}", "--user", "--net", "--preserve-credentials"]
    with subprocess.Popen(
        [*inside, sys.executable, "-c", HOLD_A_CPU], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        assert b"held\n" in other.stdout
        process = spawn("analyze", "in", "--json", "--ray", "127.0.0.1:6390", prefix=inside)
        first = process.stdout.readline()
        (actor,) = [pid for pid in descendants(ray_head) if b"_Actor" in Path(f"/proc/{pid}/cmdline").read_bytes()]
        os.kill(actor, signal.SIGKILL)
        reports = [json.loads(line) for line in [first, *process.stdout]]
    assert reports == cli("analyze", "in", "--json", "-j", "1").reports
    assert process.wait() == 1
