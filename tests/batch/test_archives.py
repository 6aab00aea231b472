import gzip
import io
import os
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from harmonize import limits
from harmonize.batch.inputs import find_inputs
from tests.batch.folders import library, put, rows, song, visible

MEMBERS = [(f"a/{number}.mid", song(number)) for number in range(6)]


def packed(suffix, members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    if suffix == ".zip":
        with zipfile.ZipFile(content, "w", method) as archive:
            for name, data in members:
                archive.writestr(name, data)
    else:
        with tarfile.open(fileobj=content, mode="w" if suffix == ".tar" else "w:gz") as archive:
            for name, data in members:
                info = tarfile.TarInfo(name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return content.getvalue()


def read(path):
    return [(source.name, source.problem and source.problem.code) for _, source in find_inputs([path]).sources()]


@pytest.mark.parametrize("suffix", [".zip", ".tar", ".tar.gz", ".TGZ"])
def test_an_archive_reads_as_its_folder(analyze, suffix):
    files = [(name.removeprefix("lib/"), Path(name).read_bytes()) for name in library()]
    put(f"lmd{suffix}", packed(suffix, [("README", b"text"), ("__MACOSX/a/._1.mid", b"junk"), *files]))
    analyze("lib", "-f", "midi,csv", out="plain")
    assert analyze(f"lmd{suffix}", "-f", "midi,csv").status == 0
    assert visible() | {"summary.csv": b""} == visible("plain") | {"summary.csv": b""}
    assert rows()[0]["file"] == f"lmd{suffix}/a/1.mid"
    os.renames(f"lmd{suffix}", f"moved/lmd{suffix}")
    assert (analyze(f"moved/lmd{suffix}", "-f", "midi,csv", "--resume").analysed, len(rows())) == ([], 6)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("suffix", [".zip", ".tar"])
def test_names_stay_inside_and_apart(analyze, suffix, tmp_path):
    names = ["../../up.mid", f"{tmp_path}/absolute.mid", "..\\back.mid", ".harmonize/x.mid", *["same.mid"] * 3]
    put(f"in/a{suffix}", packed(suffix, [(name, song(1)) for name in names]))
    assert analyze(f"in/a{suffix}", "-f", "csv", out="deep/out").status == 0
    assert len(visible("deep/out")) == len(visible(".")) - 1 == len(names) + 1
    assert (len(rows("deep/out")), rows("deep/out")[-1]["name"]) == (len(names), "same~3")


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("lies", [False, True])
def test_the_size_limit_holds_for_what_a_member_expands_to(monkeypatch, method, lies):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    size = 2**23
    content = packed(".zip", [("bomb.mid", bytes(size)), MEMBERS[0]], method)
    put("a.zip", content.replace(size.to_bytes(4, "little"), (99).to_bytes(4, "little"), 9 * lies))
    tracemalloc.start()
    found = read("a.zip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found[0][1] in (("too_large", "damaged_archive") if lies else ("too_large",))
    assert found[1] == ("a.zip/a/0.mid", None)
    assert peak < size or method == zipfile.ZIP_LZMA  # Its dictionary alone is that large.


def test_a_tars_sizes_and_links(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    link = tarfile.TarInfo("link.mid")
    link.type, link.linkname = tarfile.SYMTYPE, "outside.mid"
    put("outside.mid", 1)
    members = [("big.mid", bytes(2**21)), MEMBERS[0], ("x" * 2**21, b"")]
    put("a.tgz", gzip.compress(link.tobuf() + packed(".tar", members), 1))
    assert [code for _, code in read("a.tgz")] == ["unreadable", "too_large", None, "damaged_archive"]


def test_a_zip_of_archives_is_read_one_level_deep():
    inner = packed(".zip", [*MEMBERS[:2], ("deeper.zip", packed(".zip", MEMBERS))])
    put("giga.zip", packed(".zip", [("train.zip", inner), ("test.tar.gz", packed(".tgz", MEMBERS[:1]))]))
    assert read("giga.zip") == [
        (f"giga.zip/{name}", None) for name in ("train.zip/a/0.mid", "train.zip/a/1.mid", "test.tar.gz/a/0.mid")
    ]


def test_a_bad_archive_within_a_zip_hides_nothing_else(analyze, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    put("a.zip", packed(".zip", [("junk.zip", b"junk"), ("bomb.zip", bytes(2**21)), MEMBERS[0]]))
    analyze("a.zip")
    assert [row["error_code"] for row in rows()] == ["damaged_archive", "too_large", ""]
    put("a.zip", packed(".zip", MEMBERS[:1]))
    analyze("a.zip")
    assert len(rows()) == 1


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :]


@pytest.mark.parametrize(
    ("suffix", "damage", "done"),
    [
        (".tar", lambda content: content[: 3 * 1024], 3),
        (".tar", lambda content: content[: 3 * 1024 + 520], 3),
        (".tar", lambda content: flipped(content, 3 * 1024 + 1), 3),
        (".tar", lambda content: content[: 3 * 1024] + bytes(1024) + content[4 * 1024 :], 3),
        (".tgz", lambda content: content[:-6], 6),
        (".tgz", lambda content: flipped(content, -6), 6),
        (".zip", lambda content: flipped(content, 50), 5),
        (".zip", lambda content: content[:-30], 0),
    ],
)
def test_damage_is_an_error_that_keeps_what_was_done(analyze, suffix, damage, done):
    whole = packed(suffix, MEMBERS)
    put(f"a{suffix}", damage(whole))
    ran = analyze(f"a{suffix}")
    codes = [row["error_code"] for row in rows()]
    assert (ran.status, f"error: a{suffix}" in ran.err) == (1, True)
    assert (codes.count(""), set(codes) - {""}) == (done, {"damaged_archive"})
    put(f"a{suffix}", whole)
    assert len(analyze(f"a{suffix}", "--resume").analysed) == 6 - done
    assert [row["status"] for row in rows()] == ["ok"] * 6


def test_an_archive_without_midi_is_no_input(analyze):
    put("a.zip", packed(".zip", [("README", b"text")]))
    ran = analyze("a.zip")
    assert (ran.status, "no MIDI files" in ran.err, os.listdir()) == (2, True, ["a.zip"])
