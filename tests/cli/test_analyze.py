import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harmonize
from tests.builders import CLEAN, EXAMPLE, QUIRKS, ROOT, block_chords, meta, midi_file, note_events


def summary(folder="harmonized"):
    return list(csv.DictReader(Path(folder, "summary.csv").read_text(encoding="utf-8").splitlines()))


def test_one_file_prints_a_chart_and_writes_its_outputs(cli):
    ended = cli("analyze", CLEAN)
    assert ended.status == 0
    assert all(word in ended.out for word in ("F major", "G7/B", "V65/V", "Authorship:", "not proof"))
    assert sorted(os.listdir("harmonized")) == [
        ".harmonize",
        "clean.annotated.mid",
        "clean.chords.csv",
        "clean.report.json",
        "summary.csv",
    ]
    assert list(summary()[0])[:7] == ["file", "status", "key", "chords", "p_human", "verdict", "error"]


def test_the_readme_shows_real_output(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(ROOT)
    ended = cli("analyze", "examples/slow-tide.mid", "-o", Path(os.environ["XDG_CACHE_HOME"], "out"))
    assert ended.out in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("columns", [40, 80, 160])
def test_the_chart_fits_and_marks_changes_of_key(cli, monkeypatch, columns):
    phrase = [(48, 64, 67), (53, 65, 69), (55, 62, 65, 71), (48, 64, 72)]
    chords = phrase * 6 + [[pitch + 4 for pitch in chord] for chord in phrase] * 4
    Path("a.mid").write_bytes(midi_file(note_events(block_chords(chords, 960))))
    monkeypatch.setenv("COLUMNS", str(columns))
    out = cli("analyze", "a.mid", "--only", "harmony").out
    assert "[E major]" in out
    assert "\x1b" not in out
    assert max(len(line) for line in out.splitlines() if "|" in line) <= columns


def test_json_is_in_input_order_and_writes_nothing(cli):
    names = [str(QUIRKS / name) for name in ("type0.mid", "web_page.mid", "clean.mid")]
    ended = cli("analyze", *names, "--json")
    assert (ended.status, [report["file"] for report in ended.reports], os.listdir()) == (1, names, [])
    assert ended.err.count("error: ") == 1
    assert ended.reports[2] == harmonize.analyze(names[2]).to_dict()


def test_a_folder_is_mirrored_and_odd_entries_are_handled(cli):
    Path("in/a/b").mkdir(parents=True)
    for name in ("a/b/x.MID", "a/x.mid", "x.kar", "._x.mid", "old.annotated.mid", "notes.txt"):
        shutil.copy(CLEAN, Path("in", name))
    Path("in/a/loop").symlink_to("..")
    Path("in/broken.mid").symlink_to("nowhere")
    os.mkfifo("in/pipe.mid")
    for _ in range(2):
        assert cli("analyze", "in", "-o", "in/out", "-f", "midi").status == 1
    found = sorted(str(path.relative_to("in/out")) for path in Path("in/out").rglob("*.mid"))
    assert found == ["a/b/x.MID.annotated.mid", "a/x.annotated.mid", "x.kar.annotated.mid"]
    assert [row["status"] for row in summary("in/out")] == ["error", "ok", "ok", "ok"]


def test_names_stay_text(cli):
    names = ["=cmd().mid", "@a.mid", "[red]x\x1b[2J\n.mid", os.fsdecode(b"caf\xe9.mid")]
    for name in names:
        shutil.copy(CLEAN, name)
    Path("+bad\x1b.mid").write_bytes(b"no")
    ended = cli("analyze", *names, "+bad\x1b.mid", "--json", "-f", "none")
    assert [report["file"] for report in ended.reports][:4] == names
    assert [row["file"] for row in summary()] == [
        "./=cmd().mid",
        "./@a.mid",
        "[red]x\\x1b[2J\\x0a.mid",
        "caf\\xe9.mid",
        "./+bad\\x1b.mid",
    ]
    Path("named.mid").write_bytes(midi_file([(0, meta(3, b"[b]\x1b[31m\n")), *note_events([(0, 9, 60)])]))
    shown = ended.err + cli("analyze", names[2]).out + cli("analyze", "named.mid", "--tracks", "x").err
    assert "\x1b" not in shown
    assert "[red]x" in shown
    assert "[b]" in shown


@pytest.mark.parametrize(
    ("content", "options"),
    [(b"a.mid\nb c.mid\n", ()), (b'\xef\xbb\xbfa.mid \r\n\r\n"b c.mid"', ()), (b"a.mid\0b c.mid\0", ("-0",))],
)
def test_files_from(cli, content, options):
    for name in ("a.mid", "b c.mid"):
        shutil.copy(CLEAN, name)
    Path("list").write_bytes(content)
    ended = cli("analyze", "--files-from", "list", "--json", *options)
    assert [(report["file"], report["status"]) for report in ended.reports] == [("a.mid", "ok"), ("b c.mid", "ok")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "give a MIDI file"),
        (("missing.mid",), "no such file"),
        ((".",), "no MIDI files"),
        ((CLEAN, "-f", "pdf"), "'pdf'"),
        ((CLEAN, "--embed", "karaoke"), "'karaoke'"),
        ((CLEAN, "--key", "H dorian"), "not a key"),
        ((CLEAN, "--weights", "nowhere"), "no weights"),
        ((CLEAN, "--device", "cuda:99"), "not available"),
        ((CLEAN, "-o", "-"), "one format"),
        ((CLEAN, EXAMPLE, "-o", "-", "-f", "csv"), "one input"),
        ((CLEAN, "-f", "lab", "--only", "authorship"), "holds chords"),
        ((CLEAN, "-o", CLEAN / "out"), "cannot write"),
    ],
)
def test_nothing_can_run(cli, arguments, cause):
    ended = cli("analyze", *arguments)
    assert (ended.status, ended.out, ended.err.count("\n"), os.listdir()) == (2, "", 1, [])
    assert cause in ended.err


def test_quiet_prints_errors_only(cli):
    assert cli("analyze", CLEAN, "--quiet") == (0, b"", "")
    assert cli("analyze", CLEAN, QUIRKS / "zero_bytes.mid", "--quiet").err.count("\n") == 1


def test_stdin(spawn):
    out, _ = spawn("analyze", "-", "--json", "-f", "midi").communicate(CLEAN.read_bytes())
    assert json.loads(out)["key"] == "F major"
    assert Path("harmonized/stdin.annotated.mid").is_file()


def test_a_closed_pipe_ends_the_run_quietly(spawn):
    process = spawn("analyze", *sorted(QUIRKS.glob("[a-b]*.mid")), "--json")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_help_and_the_workers_modules_import_nothing_heavy():
    code = (
        "import sys; from harmonize.cli.app import run; run(['analyze', '--help']); assert 'numpy' not in sys.modules;"
        "import harmonize.batch.workers, harmonize.reports.annotated_midi; assert 'torch' not in sys.modules"
    )
    assert b"Examples" in subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout


def test_version_and_completion(cli, spawn):
    assert cli("--version").out == f"harmonize {harmonize.__version__}\n"
    words = {"_HARMONIZE_COMPLETE": "complete_bash", "COMP_WORDS": "harmonize analyze --res", "COMP_CWORD": "2"}
    assert spawn(env=os.environ | words).communicate()[0].split() == [b"--resume"]
