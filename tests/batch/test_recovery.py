"""Ledgers that are lost, damaged or old."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harmonize.batch import ledger
from tests.batch.folders import assert_one_right_row_each, correct, library, put, rows, visible
from tests.builders import ROOT

LEDGER = Path("out/.harmonize/ledger.sqlite")


def scramble_the_tables():
    content = LEDGER.read_bytes()
    LEDGER.write_bytes(content[:4096] + b"\x55" * (len(content) - 4096))


LOSSES = {
    "deleted": LEDGER.unlink,
    "with its folder": lambda: shutil.rmtree(LEDGER.parent),
    "junk": lambda: LEDGER.write_bytes(b"junk" * 1000),
    "cut": lambda: os.truncate(LEDGER, 10_000),
    "scrambled": scramble_the_tables,
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_ledger_is_rebuilt(analyze, loss):
    library()
    put("lib/bad.mid", b"junk")
    analyze("lib/a")
    analyze("lib/b", "lib/bad.mid", "-f", "none")
    mine, before = correct("out/2.chords.csv"), visible()
    LOSSES[loss]()
    ran = analyze("lib/a/1.mid", "--force")
    assert (ran.status, "rebuilt it with 7 inputs" in ran.err, visible()) == (0, True, before)
    assert next(LEDGER.parent.rglob("summary.csv.old")).read_bytes() == before["summary.csv"]
    assert analyze("lib/a").err.count("warning: kept") == 1
    assert (visible()["2.chords.csv"], visible()["summary.csv"]) == (mine, before["summary.csv"])


def test_the_reports_alone_are_enough(analyze):
    files = library()
    put("other.mid", 9)
    analyze("lib")
    analyze("other.mid", out="out/nested")
    shutil.copy("out/a/1.report.json", "out/a/copy of.report.json")
    shutil.rmtree(LEDGER.parent)
    os.remove("out/summary.csv")
    assert analyze("lib/a/1.mid").status == 0
    shutil.rmtree("out/nested")
    os.remove("out/a/copy of.report.json")
    assert_one_right_row_each(files)


def test_a_rebuilt_folder_keeps_a_changed_report_and_the_other_pass(analyze):
    library()
    analyze("lib/a")
    analyze("lib/b", "-f", "none")
    before, report = rows(), Path("out/1.report.json")
    report.write_bytes(mine := report.read_bytes().replace(b'"symbol": "', b'"symbol": "mine', 1))
    os.utime("out/summary.csv", (1e9, 1e9))
    LEDGER.unlink()
    analyze("lib", "--only", "authorship", "-f", "none")
    assert (rows(), report.read_bytes()) == (before, mine)


def test_a_rebuilt_folders_report_still_follows_beside_a_corrected_csv(analyze):
    put("1.mid", 1)
    analyze("1.mid")
    mine = correct("out/1.chords.csv")
    LEDGER.unlink()
    analyze("1.mid", "--key", "Em")
    assert (b"E minor" in visible()["1.report.json"], visible()["1.chords.csv"]) == (True, mine)


def test_damage_found_on_the_way_costs_one_run(analyze, monkeypatch):
    monkeypatch.setattr(ledger, "_CHECKED_BYTES", 0)
    files = library()
    analyze("lib")
    with closing(sqlite3.connect(LEDGER)) as db, db:
        db.execute("UPDATE entries SET state = 'junk' WHERE id = 5")
    ran = analyze("lib")
    assert (ran.status, "run the command again" in ran.err) == (1, True)
    assert analyze("lib").status == 0
    assert_one_right_row_each(files)


def test_a_newer_ledger_is_refused(analyze):
    library()
    analyze("lib")
    with closing(sqlite3.connect(LEDGER)) as db:
        db.execute("PRAGMA user_version = 99")
    ran = analyze("lib")
    assert (ran.status, "newer harmonize" in ran.err) == (2, True)


@pytest.fixture
def first_release():
    """Release 0.1.0 ran on `lib` with five formats, and then on `lib/b/2.mid` alone."""
    shutil.copytree(ROOT / "tests/data/release-0.1.0/project", ".", dirs_exist_ok=True)
    for path in Path("out").rglob("*"):
        os.utime(path, (1e9, 1e9))


ALL_FORMATS = ("-f", "midi,csv,json,lab,rntxt")


def test_a_folder_of_the_first_release_opens_whole(analyze, first_release):
    old_rows, before = rows(), visible()
    put("new.mid", 1)
    assert analyze("new.mid").status == 0
    assert [{column: row[column] for column in old_rows[0]} for row in rows()[:-1]] == old_rows
    assert all(row["chord_confidence"] and row["harmony_model"] for row in rows() if row["status"] == "ok")
    assert [row["report"] for row in rows()[:4]] == ["a/1.report.json", "b/1.report.json", "2.report.json", ""]
    assert {name: content for name, content in visible().items() if name in before and name != "summary.csv"} == {
        name: content for name, content in before.items() if name != "summary.csv"
    }
    assert not [name for name in visible() if "edited" in name]


@pytest.mark.parametrize("mishap", [None, "moved", "lost"])
def test_a_folder_of_the_first_release_resumes(analyze, first_release, mishap):
    out = "far/out" if mishap == "moved" else "out"
    if mishap == "moved":
        os.renames("out", out)
    if mishap == "lost":
        LEDGER.unlink()
    ran = analyze("lib/a", "lib/b/1.mid", "lib/b/2.mid", "--resume", *ALL_FORMATS, out=out)
    assert (ran.status, len(rows(out))) == (0, 4)
    assert ("kept" in ran.err) <= (mishap == "lost")
    assert b"extensions" in visible(out)["a/1.chords.csv"]
    assert analyze("lib", "--resume", *ALL_FORMATS, out=out).analysed == ["lib/b/bad.mid"]
    assert len(rows(out)) == 4


@pytest.mark.parametrize(("suffix", "seconds_later"), [("chords.csv", 0), ("lab", 0), ("rntxt", 60)])
def test_an_edit_from_before_the_upgrade_is_kept(analyze, first_release, suffix, seconds_later):
    path = Path(f"out/a/1.{suffix}")
    path.write_bytes(mine := path.read_bytes().replace(b"7", b"9", 1))
    os.utime(path, (1e9, 1e9 + seconds_later))
    assert analyze("lib/a", *ALL_FORMATS).err.count("warning: kept") == 1
    assert path.read_bytes() == mine


def test_outputs_whose_row_the_first_release_lost_are_still_ours(analyze, first_release):
    with closing(sqlite3.connect(LEDGER)) as db, db:
        db.execute("UPDATE inputs SET sizes = '{}'")
    mine = correct("out/a/1.rntxt")
    assert analyze("lib/a", *ALL_FORMATS).err.count("warning: kept") == 1
    assert visible()["a/1.rntxt"] == mine
