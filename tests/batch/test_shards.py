import os
import shutil
from pathlib import Path

import pytest

from tests.batch.folders import assert_one_right_row_each, correct, library, put, rows, visible

FORMATS = ("-f", "midi,csv,json,html")


@pytest.mark.parametrize("source", ["lib", "lib.tar"])
def test_merged_shards_equal_one_run_and_resume(analyze, cli, source):
    library()
    put("lib/a/bad.mid", b"junk")
    put("lib/b/copy.mid", 0)
    shutil.make_archive("lib", "tar", "lib")
    whole = analyze(source, *FORMATS).analysed
    expected = visible()
    shutil.rmtree("out")
    parts = [analyze(source, *FORMATS, "--shard", f"{n}/9", out=f"parts/{n}").analysed for n in range(1, 10)]
    assert sorted(name for part in parts for name in part) == sorted(whole)
    assert [] in parts
    assert max(map(len, parts)) < len(whole)
    for _ in range(2):
        assert cli("merge", *Path("parts").iterdir(), "-o", "out").status == 0
        assert visible() == expected
    assert analyze(source, *FORMATS, "--resume").analysed == [f"{source}/a/bad.mid"]


def test_a_file_keeps_its_shard_as_the_collection_grows(analyze):
    files = library()
    before = analyze("lib", "--shard", "1/2").analysed
    put("lib/a/0.mid", 9)
    assert {*analyze("lib/a/0.mid", *files[::-1], "--shard", "1/2").analysed} - {"lib/a/0.mid"} == {*before}


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "1/0", "a/b"])
def test_a_bad_shard(analyze, shard):
    library()
    ran = analyze("lib", "--shard", shard)
    assert (ran.status, "--shard takes I/N" in ran.err) == (2, True)


def test_merging_keeps_names_apart_and_corrections_marked(analyze, cli):
    files = library()
    analyze("lib/a", out="first")
    analyze("lib/b", out="second")
    mine = correct("second/1.chords.csv")
    before = visible("second")
    assert cli("merge", "first", "second", "-o", "out").status == 0
    assert_one_right_row_each(files)
    assert visible("second") == before
    assert "kept out/b/1.chords.csv" in analyze("lib").err
    later = correct("out/1.chords.csv")
    assert "kept out/1.chords.csv" in cli("merge", "first", "out", "-o", "out").err
    assert (visible()["b/1.chords.csv"], visible()["1.chords.csv"]) == (mine, later)


@pytest.mark.parametrize("passes", [("harmony", "authorship"), ("authorship", "harmony")])
def test_merging_two_passes(analyze, cli, passes):
    library()
    analyze("lib")
    expected = visible()
    shutil.rmtree("out")
    for only in passes:
        analyze("lib", "--only", only, out=only)
    cli("merge", *passes, "-o", "out")
    assert visible() == expected
    assert analyze("lib", "--resume").analysed == []


def test_merging_needs_no_inputs_and_refuses_other_folders(analyze, cli):
    for name in ("a", "b"):
        put(f"lib/{name}.mid", 1)
        analyze(f"lib/{name}.mid", out=name)
    refused = cli("merge", "a", "lib", "-o", "out")
    assert (refused.status, "lib is not an output folder" in refused.err, os.path.exists("out")) == (2, True, False)
    shutil.rmtree("lib")
    cli("merge", "a", "b", "-o", "out")
    assert [row["name"] for row in rows()] == ["a", "b"]
