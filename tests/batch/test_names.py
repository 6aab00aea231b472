"""Each input keeps one row and its own outputs, however the runs are split and wherever things move."""

import io
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from harmonize.batch import inputs, places
from tests.batch.folders import assert_one_right_row_each, correct, library, put, rows, song, visible


def names(folder="out"):
    return [row["name"] for row in rows(folder)]


@pytest.mark.parametrize("options", [(), ("--force",)])
@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_inputs_split_between_runs(analyze, size, options):
    files = library()
    for start in range(0, len(files), size):
        assert analyze(*files[start : start + size], *options).status == 0
    assert_one_right_row_each(files)
    before = visible()
    assert analyze("lib", "--resume").analysed == []
    assert visible() == before


def test_a_taken_name_takes_its_parent_folder(analyze):
    library()
    analyze("lib/a")
    analyze("lib/b")
    assert names() == ["1", "2", "3", "b/1", "b/2", "4"]


def test_root_fixes_the_names_and_moves_earlier_outputs(analyze):
    files = library()
    analyze("lib/a")
    mine = correct("out/2.chords.csv")
    for name in files:
        assert analyze(name, "--root", "lib", "--resume").analysed == [name] * ("/b/" in name)
    assert names() == ["a/1", "a/2", "a/3", "b/1", "b/2", "b/4"]
    assert visible()["a/2.chords.csv"] == mine
    assert json.loads(visible()["a/1.report.json"])["outputs"][0] == "out/a/1.annotated.mid"
    assert_one_right_row_each(files)
    refused = analyze("lib/b", "--root", "lib/a")
    assert (refused.status, "does not hold" in refused.err) == (2, True)


def test_runs_from_different_folders_give_usable_keys(analyze, monkeypatch, tmp_path):
    library()
    for folder in ("a", "b"):
        monkeypatch.chdir(tmp_path / "lib" / folder)
        assert analyze("./1.mid", "--json", out="../../out").ended.reports[0]["file"] == "./1.mid"
    monkeypatch.chdir(tmp_path)
    assert [(row["file"], row["path"]) for row in rows()] == [
        ("./1.mid", "../lib/a/1.mid"),
        ("../b/1.mid", "../lib/b/1.mid"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "lib", "out"),
    [
        ("out", "far/away/out", "lib", "far/away/out"),
        ("lib", "library", "library", "out"),
        ("lib/a", "lib/c", "lib", "out"),
        ("lib/a", "lib/b/deeper", "lib", "out"),
    ],
)
def test_a_move_redoes_nothing(analyze, old, new, lib, out):
    library()
    analyze("lib")
    mine = correct("out/a/1.chords.csv")
    os.renames(old, new)
    assert analyze(lib, "--resume", out=out).analysed == []
    files = sorted(Path(lib).rglob("*.mid"))
    assert_one_right_row_each(files, out)
    assert sorted(names(out)) == sorted(str(path.relative_to(lib).with_suffix("")) for path in files)
    assert all(Path(json.loads(visible(out)[row["report"]])["file"]).exists() for row in rows(out))
    assert mine in visible(out).values()


def test_a_copied_project_goes_on_with_its_own_inputs(analyze):
    put("project/lib/1.mid", 1)
    analyze("project/lib", out="project/out")
    shutil.copytree("project", "copy")
    assert analyze("copy/lib", "--resume", out="copy/out").analysed == []
    assert_one_right_row_each(["copy/lib/1.mid"], "copy/out")


def test_a_moved_folder_does_not_take_a_strangers_song_for_its_own(analyze):
    put("here/lib/1.mid", 1)
    put("there/lib/1.mid", 2)
    analyze("here/lib", out="here/out")
    os.rename("here/out", "there/out")
    analyze("there/lib", out="there/out")
    assert_one_right_row_each(["here/lib/1.mid", "there/lib/1.mid"], "there/out")


def test_folders_that_swap_names_keep_their_corrections(analyze):
    files = library()
    analyze("lib")
    mine = correct("out/a/1.chords.csv")
    for old, new in (("lib/a", "spare"), ("lib/b", "lib/a"), ("spare", "lib/b")):
        os.rename(old, new)
    assert analyze("lib", "--resume").analysed == []
    assert visible()["b/1.chords.csv"] == mine
    assert_one_right_row_each([name.translate(str.maketrans("ab", "ba")).replace("lia", "lib") for name in files])


def test_a_file_moved_onto_another_leaves_one_row_and_the_correction(analyze):
    put("lib/1.mid", 1)
    put("lib/2.mid", 2)
    analyze("lib")
    mine = correct("out/1.chords.csv")
    os.replace("lib/2.mid", "lib/1.mid")
    analyze("lib")
    assert_one_right_row_each(["lib/1.mid"])
    assert mine in visible().values()


def test_a_renamed_files_page_gets_its_new_title(analyze):
    put("first.mid", 1)
    analyze("first.mid", "-f", "html")
    os.rename("first.mid", "second.mid")
    analyze("second.mid", "-f", "html", "--resume")
    assert sorted(visible()) == ["second.html", "summary.csv"]
    assert b"second.mid" in visible()["second.html"]


@pytest.mark.parametrize("copies", [2, 12])
def test_duplicates_have_a_row_each_and_move_with_their_own_names(analyze, copies):
    for number in range(copies):
        put(f"lib/{number}/x.mid", 1)
    analyze("lib")
    mine = correct("out/1/x.chords.csv")
    os.rename("lib", "library")
    assert analyze("library/1", "--resume").analysed == analyze("library", "--resume").analysed == []
    assert visible()["1/x.chords.csv"] == mine
    assert_one_right_row_each(Path("library").rglob("*.mid"))


def test_two_inputs_with_one_documented_name(analyze):
    put("in/a.kar", 1)
    put("in/a.kar.mid", 2)
    assert analyze("in").status == 0
    assert_one_right_row_each(["in/a.kar", "in/a.kar.mid"])


def test_each_content_on_stdin_keeps_its_outputs_and_force_takes_the_name(analyze, monkeypatch):
    for number, options in enumerate([(), (), ("--force",)]):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(song(number))))
        latest = analyze("-", "--json", *options).ended.reports[0]
    assert json.loads(visible()["stdin.report.json"]) == latest
    assert [json.loads(visible()[row["report"]])["sha256"] for row in rows()] == [row["sha256"] for row in rows()]
    assert len(set(names())) == 3


@pytest.mark.parametrize(
    ("ignores_case", "pages"),
    [(False, {"Index.html", "Song.html", "song.html"}), (True, {"Index.mid.html", "Song.html", "in/song.html"})],
)
def test_a_disk_that_ignores_case(analyze, monkeypatch, ignores_case, pages):
    monkeypatch.setattr(places, "ignores_case", lambda folder: ignores_case)
    for number, name in enumerate(["Index", "Song", "song"]):
        put(f"in/{name}.mid", number)
    assert analyze("in", "-f", "html").status == 0
    assert set(visible()) == {"index.html", "summary.csv", *pages}


def test_one_file_under_two_spellings_has_one_row(analyze, monkeypatch):
    monkeypatch.setattr(places, "ignores_case", lambda folder: True)
    put("Song.mid", 1)
    analyze("Song.mid")
    os.link("Song.mid", "song.mid")
    assert (analyze("song.mid", "--resume").analysed, len(rows())) == ([], 1)


def test_input_folders_named_like_our_own(analyze):
    files = ["harmonized/1.mid", "summary.csv/2.mid", ".harmonize/3.mid"]
    for number, name in enumerate(files):
        put(name, number)
    assert len(analyze(".", "--json", out=None).ended.reports) == 3
    for _ in range(2):
        assert analyze(".", out=None).status == 0
        assert_one_right_row_each(files, "harmonized")


def test_wildcards_where_the_shell_leaves_them(analyze, monkeypatch):
    for number, name in enumerate(["a [1].mid", "a 1.mid", "b.mid"]):
        put(name, number)
    assert analyze("*.mid").status == 2
    monkeypatch.setattr(inputs, "_SHELL_EXPANDS_WILDCARDS", False)
    assert analyze("*.mid").analysed == ["a 1.mid", "a [1].mid", "b.mid"]
    assert analyze("a [1]*").analysed == analyze("a [1].mid").analysed == ["a [1].mid"]
