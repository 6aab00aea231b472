"""Who may replace what, and runs that are cut short."""

import errno
import io
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harmonize.cli import pipes
from tests.batch.folders import put, rows, visible
from tests.builders import CLEAN, EXAMPLE, QUIRKS


def copy(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def test_an_edited_or_moved_input_replaces_its_own_outputs(cli):
    copy(CLEAN, "a/song.mid")
    cli("analyze", "a/song.mid")
    copy(EXAMPLE, "a/song.mid")
    assert "G major" in cli("analyze", "a/song.mid", "--resume").out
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


RUN = ("analyze", "in", "-o", "out", "--json", "--only", "harmony")


@pytest.fixture
def unbroken(cli):
    for number in range(60):
        copy((CLEAN, EXAMPLE, QUIRKS / "off_grid.mid")[number % 3], f"in/{number:02}.mid")
    cli(*RUN, "-j", "1")
    files = visible("out")
    shutil.rmtree("out")
    return files


def in_the_foreground():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.setpgid(0, 0)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_resume_after_a_signal(cli, spawn, unbroken, stop, status):
    # Nobody reads the rest of stdout, so the run cannot finish before the signal.
    process = spawn(*RUN, "-j", "2", preexec_fn=in_the_foreground)
    process.stdout.readline()
    for _ in range(2):
        (os.kill if stop == signal.SIGKILL else os.killpg)(process.pid, stop)
        time.sleep(0.003)
    _, err = process.communicate()
    assert process.returncode == status
    assert b"Traceback" not in err
    assert stop == signal.SIGKILL or {row["status"] for row in rows()} == {"ok"}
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


def test_ctrl_c_during_start_up(spawn):
    process = spawn("analyze", CLEAN, preexec_fn=in_the_foreground, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    next(line for line in process.stderr if b"typer" in line)
    process.send_signal(signal.SIGINT)
    assert (b"Traceback" in process.stderr.read(), process.wait()) == (False, 130)


def test_a_closed_pipe_does_not_cut_the_folder_short(spawn):
    for number in range(20):
        put(f"in/{number}.mid", number or b"junk")
    process = spawn(*RUN, "-j", "1", stderr=subprocess.STDOUT)
    process.stdout.close()
    assert (process.wait(), len(rows())) == (1, 20)


class ClosedOnWindows(io.BytesIO):
    def write(self, content):
        if content:
            raise OSError(errno.EINVAL, "Invalid argument")

    def writelines(self, lines):
        self.write(b"".join(lines))


@pytest.mark.parametrize(("is_windows", "status"), [(True, 0), (False, 2)])
def test_a_closed_pipe_as_windows_reports_it(analyze, monkeypatch, is_windows, status):
    put("1.mid", 1)
    monkeypatch.setattr(pipes, "_IS_WINDOWS", is_windows)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(ClosedOnWindows()))
    ran = analyze("1.mid", "--json", out=None)
    assert (ran.status, bool(ran.err)) == (status, bool(status))


def test_a_pipe_in_a_list_is_refused(analyze):
    put("1.mid", 1)
    os.mkfifo("pipe.mid")
    put("list", b"pipe.mid\n1.mid\n")
    assert analyze("--files-from", "list").status == 1
    assert [row["error_code"] for row in rows()] == ["unreadable", ""]
