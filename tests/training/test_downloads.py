"""Downloads, from a loopback server that is laid out as GitHub is."""

import io
import random
import tarfile
import zipfile
from contextlib import ExitStack

import pytest

from harmonize.errors import HarmonizeError
from harmonize.training import downloads, fetching
from harmonize.training.downloads import Upstream, locate
from tests.servers import serving

ARCHIVE = "/a/b/tar.gz/c0"
SONGS = {f"{number}é.mid": b"MThd%d" % number for number in range(6)}
FILES = [Upstream(f"set/{name}", "a/b", "c0", name) for name in SONGS]
PAGE = b"\n<!DOCTYPE html><title>Log in to the hotel's network</title>"


def packed(members):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", pax_headers={"comment": "c0"}) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(f"b-c0/{name}")
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.fixture
def github(monkeypatch):
    """Each path gives its scripted answers in turn, and then the last for good. Others give the songs."""
    monkeypatch.setattr(fetching, "_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(downloads, "_FILES_FOR_AN_ARCHIVE", 3)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ExitStack() as servers:

        def serve(scripts):
            def answer(path):
                if script := scripts.get(path):
                    step = script.pop(0) if len(script) > 1 else script[0]
                    return (200, {}, step) if isinstance(step, bytes) else step
                song = SONGS.get(path.removeprefix("/a/b/c0/").replace("%C3%A9", "é"))
                return (200, {}, song) if song else (404, {}, b"")

            address, asked = servers.enter_context(serving(answer))
            monkeypatch.setenv("HARMONIZE_CORPUS_MIRROR", address)
            return asked

        yield serve


def single(number):
    return f"/a/b/c0/{number}%C3%A9.mid"


def cached(tmp_path):
    return {path.name: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_many_files_are_one_request_announced_first(github, tmp_path, capfd):
    inner = io.BytesIO()
    with zipfile.ZipFile(inner, "w") as members:
        members.writestr("deep.mid", b"MThd!")
    asked = github({ARCHIVE: [packed({"../escape.mid": b"MThd", "all.zip": inner.getvalue(), **SONGS})]})
    for _ in range(2):
        locate([*FILES, Upstream("set/deep.mid", "a/b", "c0", "all.zip!deep.mid")], None)
    assert asked == [ARCHIVE]
    assert cached(tmp_path) == SONGS | {"deep.mid": b"MThd!"}
    said = capfd.readouterr().err
    assert said.count("7 files, about 0.1 MB") == said.count("a rerun goes on") == said.count("up to 4 MB") == 1


@pytest.mark.parametrize(
    ("archive", "singly"),
    [
        ((404, {}, b""), range(6)),
        (PAGE, range(6)),
        (packed(SONGS | {"0é.mid": "/etc/hostname", "1é.mid": b"version https://git-lfs.github.com/spec/v1"}), [0, 1]),
        (packed(dict(list(SONGS.items())[:4])), [4, 5]),
        (packed({"0é.mid": SONGS["0é.mid"], "model.pt": bytes(4 * 10**6)} | SONGS), range(1, 6)),
    ],
    ids=["none", "not one", "link and pointer", "incomplete", "too large"],
)
def test_what_an_archive_does_not_give_comes_singly(github, tmp_path, archive, singly):
    asked = github({ARCHIVE: [archive]})
    locate(FILES, None)
    assert sorted(asked) == [*map(single, singly), ARCHIVE]
    assert cached(tmp_path) == SONGS


def test_refusals_and_broken_transfers_are_tried_again(github, tmp_path, capfd):
    whole = packed({"noise": random.Random(0).randbytes(50_000)} | dict(list(SONGS.items())[1:]))
    github(
        {
            ARCHIVE: [(429, {}, b""), (503, {}, b""), (200, {"Content-Length": len(whole)}, whole[:30_000]), whole],
            single(0): [(429, {}, b""), (200, {"Content-Length": 5}, b"MThd"), b"MThd0"],
            **{single(number): [(403, {}, b"")] for number in range(1, 6)},
        }
    )
    locate(FILES, None)
    assert cached(tmp_path) == SONGS
    assert "answered 503; trying again" in capfd.readouterr().err


def test_a_lasting_refusal_ends_the_run_and_a_rerun_goes_on(github, tmp_path):
    asked = github({ARCHIVE: [(429, {}, b"")]})
    with pytest.raises(HarmonizeError, match=r"429.*a rerun goes on"):
        locate(FILES, None)
    assert set(asked) == {ARCHIVE}
    github({single(1): [(500, {}, b"")]})
    with pytest.raises(HarmonizeError, match=r"500.*a rerun goes on"):
        locate(FILES[:2], None)
    asked = github({})
    locate(FILES[:2], None)
    assert asked == [single(1)]


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("x.tsv", PAGE, "a web page"),
        ("x.MID", b"Too many requests", "other than a .mid file"),
        ("x.txt", b"", "an empty file"),
        ("x.txt", b"version https://git-lfs.github.com/spec/v1", "LFS pointer"),
        ("x.zip!x.mid", PAGE, "not the listed zip"),
    ],
)
def test_a_wrong_body_is_not_kept(github, tmp_path, name, body, cause):
    github({f"/a/b/c0/{name.partition('!')[0]}": [body]})
    with pytest.raises(HarmonizeError, match=cause):
        locate([Upstream(name, "a/b", "c0", name)], None)
    assert not cached(tmp_path)


def test_a_wrong_file_already_in_the_cache_is_fetched_again(github):
    github({})
    path = locate(FILES[:1], None) / FILES[0].local
    path.write_bytes(PAGE)
    locate(FILES[:1], None)
    assert path.read_bytes() == b"MThd0"
