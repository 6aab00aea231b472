"""Corpus files from their pinned commits, into the user's cache.

A repository that gives many files comes as one archive, because GitHub refuses requests in bulk. Only listed
members are read, and each is written to our own path, so nothing in an archive decides where a file lands.
"""

import io
import os
import re
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import repeat
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

import requests

from harmonize.errors import HarmonizeError
from harmonize.progress import log, progress_bar
from harmonize.store.atomic import write_atomically
from harmonize.training.cache import cache_folder
from harmonize.training.fetching import CONNECTIONS, Fetcher, failure
from harmonize.training.lists import read_list

_FILES, _ARCHIVES = "https://raw.githubusercontent.com", "https://codeload.github.com"
_LARGEST_MEMBER = 256 * 2**20
_FILES_FOR_AN_ARCHIVE = 50
# GitHub does not announce an archive's size, and some are gigabytes. One is left once it has cost this much.
_ARCHIVE_BYTES_PER_FILE, _ARCHIVE_BYTES = 500_000, 10**9
_USUAL_FILE_BYTES = 20_000
_MIDI, _ZIP = (b"MThd", b"RIFF"), (b"PK",)
_SIGNATURES = {".mid": _MIDI, ".midi": _MIDI, ".kar": _MIDI, ".mxl": _ZIP, ".xlsx": _ZIP, ".xz": (b"\xfd7zXZ",)}
_WEB_PAGE = re.compile(rb"<(!doctype html|html|head|body)\b", re.IGNORECASE)
_TELLING_BYTES = 512


class Upstream(NamedTuple):
    local: str
    repository: str
    commit: str
    path: str  # `a.zip!b` is a member of an archive

    @property
    def member(self) -> str:
        return self.path.partition(".zip!")[2]

    @property
    def committed_path(self) -> str:
        return self.path.removesuffix(f"!{self.member}")


# What is still to come from one commit, by its path there.
_Wanted = dict[str, list[Upstream]]


class _NotTheFileError(Exception):
    pass


def commits(files: list[Upstream]) -> dict[str, str]:
    """By repository."""
    found = defaultdict(set)
    for file in files:
        found[file.repository].add(file.commit)
    return {repository: " ".join(sorted(found[repository])) for repository in sorted(found)}


def locate(files: list[Upstream], data: Path | None) -> Path:
    """The folder that holds all of `files`: `data`, or else the cache, once the missing ones are fetched."""
    if data:
        if missing := [file for file in files if not (data / file.local).is_file()]:
            raise HarmonizeError("no_data", f"{data} lacks {len(missing)} listed files, such as {missing[0].local}")
        return data
    root = cache_folder() / "corpora"
    if missing := [file for file in dict.fromkeys(files) if not _is_cached(root / file.local)]:
        _download(missing, root)
    return root


def _is_cached(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not _objection(path.name, file.read(_TELLING_BYTES))


def _objection(name: str, start: bytes) -> str | None:
    """A proxy or a hotel's network answers 200 with a page of its own, and Git LFS with a pointer."""
    if not start:
        return "an empty file"
    if start.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer"
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _SIGNATURES and start.startswith(_SIGNATURES[suffix]):
        return None
    if _WEB_PAGE.search(start):
        return "a web page"
    return f"something other than a {suffix} file" if suffix in _SIGNATURES else None


def _download(files: list[Upstream], root: Path) -> None:
    commits: dict[tuple[str, str], _Wanted] = defaultdict(lambda: defaultdict(list))
    for file in files:
        commits[file.repository, file.commit][file.committed_path].append(file)
    archived = [wanted for wanted in commits.values() if len(wanted) >= _FILES_FOR_AN_ARCHIVE]
    _announce(files, archived, root)
    fetcher, pool = Fetcher(), ThreadPoolExecutor(CONNECTIONS)
    try:
        with progress_bar("Downloading", sum(map(len, commits.values()))) as advance:
            for wanted in archived:
                _take_from_archive(fetcher, wanted, root, advance)
            singles = [group for wanted in commits.values() for group in wanted.values()]
            for _ in pool.map(lambda group: _take_singly(fetcher, group, root), singles):
                advance()
    finally:
        # Neither an error nor Ctrl-C waits for threads that are backing off.
        pool.shutdown(wait=False, cancel_futures=True)


def _announce(files: list[Upstream], archived: Iterable[_Wanted], root: Path) -> None:
    usual = {row["repo"]: int(row["bytes_per_file"]) for row in read_list("download-sizes.csv")}
    size = sum(usual.get(file.repository, _USUAL_FILE_BYTES) for file in files)
    log(f"Downloading {len(files):,} files, about {size / 1e6:,.1f} MB, to {root}; if this stops, a rerun goes on")
    if budgets := list(map(_archive_budget, archived)):
        log(f"Some come in archives that also hold other files: up to {sum(budgets) / 1e6:,.0f} MB of traffic")


def _archive_budget(wanted: _Wanted) -> int:
    return min(len(wanted) * _ARCHIVE_BYTES_PER_FILE, _ARCHIVE_BYTES)


def _host(default: str) -> str:
    return os.environ.get("HARMONIZE_CORPUS_MIRROR", "").rstrip("/") or default


def _take_from_archive(fetcher: Fetcher, wanted: _Wanted, root: Path, advance: Callable[[], None]) -> None:
    """Leaves in `wanted` what the archive did not give: a mirror may have none, and an archive may omit files."""
    first, budget = next(iter(wanted.values()))[0], _archive_budget(wanted)

    def unpack(response: requests.Response) -> None:
        if not response.ok:
            return
        response.raw.decode_content = True
        with tarfile.open(fileobj=response.raw, mode="r|*", encoding="utf-8") as archive:
            for member in archive:
                path = member.name.partition("/")[2]  # Below a folder named after the commit.
                if response.raw.tell() + (0 if path in wanted else member.size) > budget:
                    return
                if path in wanted and member.isfile() and member.size <= _LARGEST_MEMBER:
                    content = archive.extractfile(member)
                    assert content
                    with suppress(_NotTheFileError):
                        _store(content.read(), wanted[path], root)
                        del wanted[path]
                        advance()
                if not wanted:
                    return

    with suppress(tarfile.TarError):
        fetcher.get(f"{_host(_ARCHIVES)}/{first.repository}/tar.gz/{first.commit}", unpack)


def _take_singly(fetcher: Fetcher, files: list[Upstream], root: Path) -> None:
    first = files[0]
    address = f"{_host(_FILES)}/{first.repository}/{first.commit}/{quote(first.committed_path)}"

    def store(response: requests.Response) -> None:
        if response.status_code != 200:
            raise failure(address, f"the server answered {response.status_code} {response.reason}")
        try:
            _store(response.content, files, root)
        except _NotTheFileError as error:
            raise failure(address, f"what arrived is {error}") from None

    fetcher.get(address, store)


def _store(content: bytes, files: list[Upstream], root: Path) -> None:
    """`content` is the one file that they all name, or the zip archive that they are members of."""
    for file, own in zip(files, _members(content, files) if files[0].member else repeat(content), strict=False):
        if objection := _objection(file.local, own[:_TELLING_BYTES]):
            raise _NotTheFileError(objection)
        (root / file.local).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(root / file.local, own)


def _members(content: bytes, files: list[Upstream]) -> Iterator[bytes]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        for file in files:
            if archive.getinfo(file.member).file_size > _LARGEST_MEMBER:
                raise _NotTheFileError(f"an archive whose member {file.member} is too large")
            yield archive.read(file.member)
    except (zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise _NotTheFileError(f"not the listed zip archive ({error})") from None
