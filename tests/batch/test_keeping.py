"""What a later run may not take away: corrections, good rows and the other pass."""

import csv
import errno
import json
import os
from pathlib import Path

import pytest

from tests.batch.folders import assert_one_right_row_each, correct, library, put, rows, song, visible


@pytest.mark.parametrize("options", [(), ("--resume",), ("--key", "Em")])
@pytest.mark.parametrize("name", ["1.chords.csv", "1.annotated.mid", "1.report.json"])
def test_a_changed_output_needs_force(analyze, name, options):
    put("1.mid", 1)
    analyze("1.mid")
    path = Path("out", name)
    mine = path.read_bytes()[:-2] + b"!\n"  # of the same size
    path.write_bytes(mine)
    for _ in range(2):
        ran = analyze("1.mid", *options)
        assert (ran.status, f"kept {path}" in ran.err, path.read_bytes()) == (0, True, mine)
    assert "kept" not in analyze("1.mid", "--force", *options).err
    assert path.read_bytes() != mine
    path.write_bytes(mine)
    analyze("1.mid", *options)
    assert path.read_bytes() == mine


@pytest.mark.parametrize("options", [(), ("--resume",), ("--force",)])
def test_the_file_of_chords_is_kept_and_the_other_outputs_follow(analyze, options):
    put("1.mid", 1)
    analyze("1.mid")
    path, before = Path("out/1.chords.csv"), visible()
    table = list(csv.DictReader(path.read_text().splitlines()))
    table[0]["symbol"] = "Ebm"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([table[0], *(row.values() for row in table)])
    mine = path.read_bytes()
    ran = analyze("1.mid", "--chords", "out/1.chords.csv", *options)
    assert (ran.status, "kept" in ran.err, path.read_bytes()) == (0, False, mine)
    assert json.loads(visible()["1.report.json"])["chords"][0]["symbol"] == "Ebm"
    assert visible()["1.annotated.mid"] != before["1.annotated.mid"]
    assert "--chords uses it" in analyze("1.mid").err


def test_a_run_that_stopped_after_writing_is_not_taken_for_the_one_before(analyze, monkeypatch):
    put("1.mid", 1)
    analyze("1.mid", "-f", "json")
    before, replace = visible(), os.replace

    def interrupt(old, new):
        replace(old, new)
        if str(new).endswith(".json"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", interrupt)
        assert analyze("1.mid", "-f", "json", "--key", "Em").status == 130
    analyze("1.mid", "-f", "json", "--resume")
    assert visible() == before


def test_an_undone_edit_is_ours_again(analyze):
    put("1.mid", 1)
    analyze("1.mid")
    path = Path("out/1.chords.csv")
    first = path.read_bytes()
    correct(path)
    analyze("1.mid", "--key", "Em")
    path.write_bytes(first)
    assert "kept" not in analyze("1.mid", "--key", "Em", "--resume").err
    assert b"E minor" in path.read_bytes()


def test_a_changed_summary_makes_way(analyze):
    files = library()
    analyze("lib/a")
    first = correct("out/summary.csv")
    assert "summary.edited.csv" in analyze("lib/b").err
    second = correct("out/summary.csv")
    analyze("lib/b")
    analyze("lib/b")
    assert {name: content for name, content in visible().items() if "edited" in name} == {
        "summary.edited.csv": first,
        "summary.edited-2.csv": second,
    }
    assert_one_right_row_each(files)


def test_a_summary_that_excel_holds_open_is_named(analyze, monkeypatch):
    files, replace = library(), os.replace

    def refuse(old, new):
        if str(new).endswith("summary.csv"):
            raise PermissionError(errno.EACCES, "Access is denied", old, None, new)
        replace(old, new)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse)
        ran = analyze("lib")
    assert (ran.status, "out/summary.csv: Access is denied; if another program" in ran.err) == (1, True)
    assert analyze("lib", "--resume").analysed == []
    assert_one_right_row_each(files)


@pytest.mark.parametrize("named", [["lib/a/1.mid", "lib/b"], ["lib/a", "lib/b"]])
def test_an_offline_input_keeps_its_row_even_from_its_duplicate(analyze, named):
    library()
    analyze("lib")
    before = rows()
    os.rename("lib/a", "offline")
    put("lib/b/copy.mid", 0)
    assert analyze(*named).status == 1
    assert (rows()[:-1], rows()[-1]["file"]) == (before, "lib/b/copy.mid")


def test_a_folder_that_comes_back_loses_its_error_row(analyze):
    put("lib/a/1.mid", 1)
    assert analyze("lib/a", "lib/b").status == 1
    put("lib/b/1.mid", 2)
    analyze("lib/a", "lib/b")
    assert_one_right_row_each(["lib/a/1.mid", "lib/b/1.mid"])


def test_a_mistaken_option_keeps_the_row(analyze):
    put("1.mid", 1)
    analyze("1.mid")
    before = visible()
    assert (analyze("1.mid", "--tracks", "oboe").status, visible()) == (1, before)


def test_an_input_that_became_corrupt_leaves_no_ok_report_and_loses_nothing(analyze):
    put("1.mid", 1)
    analyze("1.mid")
    annotated, mine = visible()["1.annotated.mid"], correct("out/1.chords.csv")
    put("1.mid", b"junk")
    assert analyze("1.mid").status == 1
    assert [(row["status"], row["report"]) for row in rows()] == [("error", "")]
    assert sorted(visible()) == ["1.chords.csv", "summary.csv"]
    assert [path.read_bytes() for path in Path("out/.harmonize/outdated").rglob("*.mid.old")] == [annotated]
    put("1.mid", song(1))
    assert analyze("1.mid", "--resume").status == 0
    assert visible()["1.chords.csv"] == mine


@pytest.mark.parametrize("passes", [("harmony", "authorship"), ("authorship", "harmony")])
def test_two_passes_add_up_to_one_run(analyze, passes):
    library()
    analyze("lib")
    whole = visible()
    os.rename("out", "whole")
    for only in passes:
        analyze("lib", "--only", only)
    assert visible() == whole
    for options in ((), ("--only", passes[0])):
        assert analyze("lib", "--resume", *options).analysed == []


def test_a_pass_adds_nothing_of_other_bytes(analyze):
    put("1.mid", 1)
    analyze("1.mid", "--only", "harmony")
    put("1.mid", 2)
    analyze("1.mid", "--only", "authorship")
    assert (rows()[0]["key"], sorted(visible())) == ("", ["1.report.json", "summary.csv"])


def test_the_authorship_pass_leaves_a_page_its_chords(analyze):
    put("1.mid", 1)
    analyze("1.mid", "--only", "harmony", "-f", "html")
    page = visible()["1.html"]
    assert analyze("1.mid", "--only", "authorship", "-f", "html").status == 0
    assert visible()["1.html"] == page
    assert analyze("1.mid", "-f", "html", "--resume").analysed == ["1.mid"]


def test_the_report_follows_the_row_and_the_columns_follow_the_report(analyze):
    put("1.mid", 1)
    analyze("1.mid")
    analyze("1.mid", "--key", "Em", "-f", "none")
    (row,), report = rows(), json.loads(visible()["1.report.json"])
    confidences = [chord["confidence"] for chord in report["chords"]]
    assert (row["key"], report["key"], row["notes"], row["timing"]) == ("E minor", "E minor", "12", report["timing"])
    assert float(row["chord_confidence"]) == pytest.approx(sum(confidences) / len(confidences), abs=1e-4)
    assert (row["harmony_model"], row["authorship_model"]) == tuple(
        map(report["versions"].get, ("harmony", "authorship"))
    )
