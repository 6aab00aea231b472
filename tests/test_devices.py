"""Accelerators, by substitution."""

import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import harmonize
from harmonize.batch import executors
from harmonize.midi.reading import load_song
from harmonize.pipeline.networks import Networks, load_network
from harmonize.pipeline.plan import make_plan
from harmonize.pipeline.tasks import TASKS
from harmonize.training.loop import Run, Schedule, fit
from harmonize.training.recipes import Recipe
from tests.apple_gpu import MPS, has_mps_kernel, plugged_in
from tests.builders import CLEAN, EXAMPLE, QUIRKS, midi_file, note_events

# Between them, they give every task something to do.
PIECES = [CLEAN, QUIRKS / "off_grid.mid"]
TOO_OLD = "CUDA error: no kernel image is available for execution on the device\nCUDA kernel errors might be..."


@pytest.fixture
def gpu(monkeypatch):
    with plugged_in(monkeypatch) as stand_in:
        yield stand_in


@pytest.fixture
def even_for_one_file(monkeypatch):
    monkeypatch.setattr(executors, "_FILES_PER_CORE_FOR_GPU", 0)


def outline(result):
    return result.status, [chord.roman for chord in result.chords], pytest.approx(result.authorship.p_human, abs=1e-3)


def test_the_stand_in_catches_what_a_mac_would(gpu):
    there = torch.ones(3, device="mps")
    for mistake in (there.numpy, there.double, lambda: there + torch.ones(3)):
        with pytest.raises((TypeError, RuntimeError)):
            mistake()
    with torch.inference_mode():
        torch.special.ndtri(there)
    assert not all(map(has_mps_kernel, gpu.operations))


def test_analysis_has_its_mps_kernels_in_every_task(analyzer, gpu, monkeypatch):
    scored, score = set(), Networks.score
    expected = list(map(outline, analyzer.analyze_many(PIECES)))
    monkeypatch.setattr(Networks, "score", lambda self, inputs: scored.update(*inputs) or score(self, inputs))
    assert list(map(outline, harmonize.Analyzer("mps").analyze_many(PIECES))) == expected
    assert scored == set(TASKS), "add a piece that needs the missing task to PIECES"
    assert gpu.without_kernel() == []


@pytest.mark.parametrize("kind", TASKS)
def test_every_network_learns_with_mps_kernels(gpu, kind):
    """On the first batch that analysis gives it, so that a new task needs no line here."""
    analyzer, calls = harmonize.Analyzer("mps", batch_size=1), []
    analyzer._networks._networks[kind].register_forward_pre_hook(lambda _, inputs: calls.append(inputs))
    list(analyzer.analyze_many(PIECES))
    plan = make_plan()
    network = load_network(plan.tasks[kind], plan.checkpoints[kind]).to(MPS)

    def loss(*_):
        outputs = torch.utils._pytree.tree_leaves(network(*(tensor.clone() for tensor in calls[0])))
        return sum(output.mean() for output in outputs if output is not None) + sum(
            0 * one.sum() for one in network.parameters()
        )

    gpu.operations.clear()
    fit(Run(Recipe(kind, {}, {}), Path(), None, MPS, 0, False), kind, network, Schedule(steps=1), loss, dict, ())
    assert gpu.without_kernel() == []


@pytest.mark.parametrize("kind", TASKS)
def test_other_music_of_about_the_same_size_needs_no_new_mps_graph(gpu, kind):
    plan = make_plan()
    task = plan.tasks[kind]
    network = load_network(task, plan.checkpoints[kind]).to(MPS).eval().requires_grad_(False)

    def graphs_after(*note_counts):
        inputs = []
        for count in note_counts:
            rng = np.random.default_rng(count)
            starts = np.sort(rng.choice(np.arange(0, 12_000, 7), count, replace=False)).tolist()
            notes = [(start, start + 300, 40 + (7 * step) % 40) for step, start in enumerate(starts)]
            inputs.append(task.prepare(load_song(midi_file(note_events(notes)))).inputs)
        task.score(network, inputs, 8)
        return set(gpu.graphs)

    graphs_after(60, 61)
    assert graphs_after(60) == graphs_after(56, 57, 58)


def test_the_bundled_weights_bear_the_half_precision_of_cuda(analyzer):
    with torch.autocast("cpu", torch.float16):
        half = analyzer.analyze(CLEAN)
    full = analyzer.analyze(CLEAN)
    assert [chord.roman for chord in half.chords] == [chord.roman for chord in full.chords]
    assert half.authorship.p_human == pytest.approx(full.authorship.p_human, abs=0.02)


def test_a_batch_too_large_for_mps_halves_once_and_for_all(analyzer, gpu):
    on_gpu = harmonize.Analyzer("mps", only="harmony")
    sizes = []
    gpu.allocate = sizes.append
    on_gpu.analyze(CLEAN)
    del gpu.allocate
    gpu.largest_tensor = max(sizes)
    expected = [chord.roman for chord in analyzer.analyze(CLEAN).chords]
    for _ in range(2):
        assert [[chord.roman for chord in one.chords] for one in on_gpu.analyze_many([CLEAN] * 4)] == [expected] * 4
        assert gpu.refusals == 2


@pytest.mark.parametrize("command", [("analyze", CLEAN, "--json"), ("analyze", CLEAN, "--json", "--device", "auto")])
def test_a_gpu_that_does_not_work_is_one_line_and_the_cpu(cli, gpu, even_for_one_file, command):
    gpu.fault = RuntimeError(TOO_OLD)
    ended = cli(*command)
    assert (ended.status, ended.reports[0]["key"], ended.err.count("\n")) == (0, "F major", 1)
    assert "using the CPU" in ended.err
    assert "no kernel image" in ended.err


@pytest.mark.parametrize("command", [("analyze", CLEAN, "--json"), ("train", "harmony", "--data", ".")])
def test_a_named_gpu_that_does_not_work_is_an_error(cli, gpu, command):
    gpu.fault = RuntimeError(TOO_OLD)
    ended = cli(*command, "--device", "mps")
    assert (ended.status, ended.out, ended.err.count("\n")) == (2, "", 1)
    assert "no kernel image" in ended.err


@pytest.mark.parametrize("fault", ["MPS backend out of memory", "The operator 'aten::x' is not currently implemented"])
def test_a_gpu_that_fails_along_the_way(analyzer, gpu, fault):
    chosen, named = harmonize.Analyzer(), harmonize.Analyzer("mps")
    gpu.fault = RuntimeError(fault)
    with pytest.warns(UserWarning, match="using the CPU") as warned:
        assert [chosen.analyze(CLEAN), chosen.analyze(CLEAN)] == [analyzer.analyze(CLEAN)] * 2
    assert len(warned) == 1
    with pytest.raises(harmonize.HarmonizeError, match="'mps' does not work"):
        named.analyze(CLEAN)


@pytest.mark.filterwarnings("error:using the CPU")
def test_an_input_that_no_device_can_score_costs_only_itself(gpu, monkeypatch):
    analyzer, task = harmonize.Analyzer(only="harmony"), TASKS["harmony"]
    seen, score = [], task.score
    monkeypatch.setattr(
        task, "score", lambda self, network, inputs, size: seen.extend(inputs) or score(self, network, inputs, size)
    )
    analyzer.analyze(EXAMPLE)

    def fussy(self, network, inputs, size):
        if any(np.array_equal(one, seen[0]) for one in inputs):
            raise RuntimeError("bad shape")
        return score(self, network, inputs, size)

    monkeypatch.setattr(task, "score", fussy)
    good, bad = analyzer.analyze_many([CLEAN, EXAMPLE])
    assert (good.key, bad.error.code, analyzer._networks.device) == ("F major", "internal_error", MPS)
    assert "bad shape" in bad.error.message


def test_a_gpu_is_started_for_many_files_only(cli, gpu, monkeypatch):
    monkeypatch.setattr(executors, "_FILES_PER_CORE_FOR_GPU", 2)
    assert harmonize.analyze(CLEAN).key == cli("analyze", CLEAN, "--json", "-j", "1").reports[0]["key"] == "F major"
    assert not gpu.operations
    shutil.copy(CLEAN, "copy.mid")
    assert cli("analyze", CLEAN, "copy.mid", "--json", "-j", "1").status == 0
    assert gpu.operations


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:using the CPU")
def test_a_fork_leaves_its_parents_gpu_alone(gpu):
    analyzer = harmonize.Analyzer(only="harmony")
    sent = pickle.dumps(analyzer)

    def child():
        gpu.allocate = lambda _: os.abort()
        sys.exit(not analyzer.analyze(CLEAN).key == pickle.loads(sent).analyze(CLEAN).key == "F major")

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0


IN_A_POOL = """
import multiprocessing, sys, torch, harmonize
torch.set_num_threads(2)
analyzer = harmonize.Analyzer("cpu")
analyzer.analyze(sys.argv[1])
def inherited(path):
    return analyzer.analyze(path)
with multiprocessing.get_context("fork").Pool(1) as pool:
    for way in (inherited, analyzer.analyze, harmonize.analyze):
        print(pool.apply_async(way, sys.argv[1:]).get(60).key)
print(torch.get_num_threads())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_the_api_works_in_a_forked_pool():
    ended = subprocess.run([sys.executable, "-c", IN_A_POOL, CLEAN], capture_output=True, text=True)
    assert ended.stdout.splitlines() == ["F major"] * 3 + ["2"], ended.stderr[-500:]
