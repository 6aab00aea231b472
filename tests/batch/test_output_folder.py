"""Who may replace what, and runs that are cut short."""

import json
import os
import resource
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.builders import CLEAN, EXAMPLE, QUIRKS


def visible(folder):
    paths = [path for path in Path(folder).rglob("*") if path.is_file() and ".harmonize" not in path.parts]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def copy(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def test_another_sources_outputs_need_force(cli):
    copy(CLEAN, "a/song.mid")
    copy(EXAMPLE, "b/song.mid")
    assert [cli("analyze", "a/song.mid").status for _ in range(2)] == [0, 0]
    first = visible("harmonized")["song.chords.csv"]
    refused = cli("analyze", "b/song.mid")
    assert (refused.status, visible("harmonized")["song.chords.csv"]) == (1, first)
    assert "--force" in refused.err
    assert cli("analyze", "b/song.mid", "--force").status == 0
    assert visible("harmonized")["song.chords.csv"] != first
    assert b"a/song.mid" not in visible("harmonized")["summary.csv"]


def test_an_edited_or_moved_input_replaces_its_own_outputs(cli):
    copy(CLEAN, "a/song.mid")
    cli("analyze", "a/song.mid")
    copy(EXAMPLE, "a/song.mid")
    assert cli("analyze", "a/song.mid", "--resume").out.startswith("a/song.mid: G major")
    Path("a").rename("moved")
    assert cli("analyze", "moved/song.mid").status == 0
    assert visible("harmonized")["summary.csv"].count(b"\n") == 2


@pytest.mark.parametrize(("name", "status"), [("clean.lab", 1), ("summary.csv", 2)])
def test_the_users_own_files_are_not_replaced(cli, name, status):
    Path(name).write_text("mine")
    assert (cli("analyze", CLEAN, "-o", ".", "-f", "lab").status, Path(name).read_text()) == (status, "mine")


def test_an_input_is_never_written_to(cli):
    for name in ("song.mid", "song.annotated.mid"):
        copy(CLEAN, name)
    assert cli("analyze", "song.mid", "song.annotated.mid", "-o", ".", "--force").status == 1
    assert Path("song.annotated.mid").read_bytes() == CLEAN.read_bytes()


def test_two_inputs_with_one_output_name(cli):
    copy(CLEAN, "in/a.kar")
    copy(EXAMPLE, "in/a.kar.mid")
    assert [report["status"] for report in cli("analyze", "in", "--json", "-f", "csv", "--force").reports] == [
        "ok",
        "error",
    ]


def test_resume_skips_only_what_is_the_same_and_whole(cli):
    for name in "abc":
        copy(CLEAN, f"in/{name}.mid")
    first = cli("analyze", "in", "-o", "out", "--json")
    Path("out/b.chords.csv").unlink()
    again = cli("analyze", "in", "-o", "out", "--json", "--resume")
    assert again.data == first.data
    assert "2 done earlier" in again.err
    assert Path("out/b.chords.csv").exists()
    assert "earlier" not in cli("analyze", "in", "-o", "out", "--resume", "--label", "roman").err


def test_a_newer_or_corrupt_ledger_is_refused(cli):
    cli("analyze", CLEAN)
    with closing(sqlite3.connect("harmonized/.harmonize/ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA user_version = 99")
    assert "newer harmonize" in cli("analyze", CLEAN).err
    Path("harmonized/.harmonize/ledger.sqlite").write_bytes(b"junk" * 1000)
    ended = cli("analyze", CLEAN)
    assert (ended.status, ended.err.count("\n")) == (2, 1)


RUN = ("analyze", "in", "-o", "out", "--json", "--only", "harmony")


@pytest.fixture
def unbroken(cli):
    for number in range(60):
        copy((CLEAN, EXAMPLE, QUIRKS / "off_grid.mid")[number % 3], f"in/{number:02}.mid")
    cli(*RUN, "-j", "1")
    files = visible("out")
    shutil.rmtree("out")
    return files


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_resume_after_a_signal(cli, spawn, unbroken, stop, status):
    # Nobody reads the rest of stdout, so the run cannot finish before the signal.
    process = spawn(*RUN, "-j", "2", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler))
    process.stdout.readline()
    process.send_signal(stop)
    _, err = process.communicate()
    assert process.returncode == status
    assert b"Traceback" not in err
    assert all(content == unbroken[name] for name, content in visible("out").items() if name != "summary.csv")
    assert "done earlier" in cli(*RUN, "--resume", "-j", "1").err
    assert visible("out") == unbroken


def test_resume_after_the_disk_fills(cli, spawn, unbroken):
    process = spawn(*RUN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)))
    _, err = process.communicate()
    assert (process.returncode, err.count(b"\n")) == (1, 1)
    assert b"cannot write to out" in err
    assert cli(*RUN, "--resume", "-j", "1").status == 0
    assert visible("out") == unbroken


def test_two_runs_on_one_folder_take_turns(spawn, unbroken):
    with open(os.devnull, "wb") as nowhere:
        processes = [spawn(*RUN, "-j", "1", stdout=nowhere) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert visible("out") == unbroken
    assert json.loads(unbroken["00.report.json"])["outputs"][0] == "out/00.annotated.mid"
