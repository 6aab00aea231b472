"""Finding the files to analyse. Paths are plain strings, since a run may hold millions."""

import glob
import hashlib
import itertools
import os
import re
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from harmonize.batch.archives import Member, has_archive_name, members
from harmonize.errors import HarmonizeError, Problem, describe
from harmonize.pipeline.sources import Source, read_source, read_stream

STDIN = "-"
ANNOTATED_SUFFIX = ".annotated.mid"
_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")
# Only a pass over a tar archive could count its files.
_PACKED_BYTES_PER_FILE, _FEWEST_IN_AN_ARCHIVE = 4096, 64
_SHELL_EXPANDS_WILDCARDS = os.name != "nt"


class Shard(NamedTuple):
    number: int  # from 1
    parts: int

    @classmethod
    def parse(cls, text: str) -> Shard:
        match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise HarmonizeError("bad_option", f"--shard takes I/N with I from 1 to N, such as 1/8, not {text!r}")
        return cls(int(match[1]), int(match[2]))

    def holds(self, relative_path: str) -> bool:
        """By name, so that a file stays in its shard however the collection is listed and however it grows."""
        hashed = hashlib.sha256(os.fsencode(relative_path.replace(os.sep, "/"))).digest()
        return int.from_bytes(hashed[:8]) % self.parts == self.number - 1


@dataclass(frozen=True)
class Inputs:
    paths: list[str]  # of files and archives
    root: str = os.curdir  # the folder that output paths mirror
    is_collection: bool = False  # a folder or several files, as against one file
    root_is_given: bool = False
    shard: Shard | None = None
    archives: frozenset[str] = frozenset()
    missing: frozenset[str] = frozenset()
    not_files: frozenset[str] = frozenset()  # pipes and devices in a list, where nobody means to feed them

    @property
    def count(self) -> int | None:
        """Of the files that this run analyses, where that is known beforehand."""
        return None if self.archives else sum(map(self._is_in_shard, self.paths))

    @property
    def estimated_count(self) -> int:
        packed = sum(_FEWEST_IN_AN_ARCHIVE + os.path.getsize(path) // _PACKED_BYTES_PER_FILE for path in self.archives)
        return -(-(len(self.paths) + packed) // (self.shard.parts if self.shard else 1))

    def relative(self, path: str) -> str:
        return "stdin" if path == STDIN else os.path.relpath(path, self.root)

    def sources(self) -> Iterator[tuple[int, Source]]:
        """Each with its position among the inputs of all shards."""
        positions = itertools.count()
        for path in self.paths:
            try:
                for name, read, _ in _files_in(path) if path in self.archives else [Member(path, self._read)]:
                    position = next(positions)
                    if self._is_in_shard(name):
                        yield position, read(name)
            except HarmonizeError as error:
                yield next(positions), Source(path, problem=error.problem)

    def _is_in_shard(self, path: str) -> bool:
        return not self.shard or self.shard.holds(self.relative(path))

    def _read(self, path: str) -> Source:
        if path in self.not_files:
            return Source(path, problem=Problem("unreadable", "cannot read it: it is a pipe or a device, not a file"))
        return read_stream(STDIN, sys.stdin.buffer) if path == STDIN else read_source(path)


def _files_in(archive: str) -> Generator[Member]:
    """An archive may hold one name twice; the second becomes `song~2.mid`."""
    times_seen: dict[str, int] = {}
    for name, read, is_archive in members(archive):
        if is_archive or _is_input_name(os.path.basename(name)):
            stem, suffix = os.path.splitext(name)
            unique = name
            while unique in times_seen:
                times_seen[name] += 1
                unique = f"{stem}~{times_seen[name]}{suffix}"
            times_seen[unique] = 1
            yield Member(unique, read)


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_input_name(name: str) -> bool:
    name = name.lower()
    return name.endswith(_SUFFIXES) and not name.startswith("._") and not name.endswith(ANNOTATED_SUFFIX)


def scan_folder(folder: str) -> Iterator[str]:
    """MIDI files at any depth, sorted. A folder that cannot be listed is given too, so that it is reported."""
    visited = set()
    # Links are followed last, so that a folder is known by its real name where it has one.
    pending = [folder]
    links: list[str] = []
    while pending or links:
        current = pending.pop() if pending else links.pop(0)
        identity = _identity(current)
        if identity in visited:
            continue
        visited.add(identity)
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            yield current
            continue
        folders: list[str] = []
        for entry in entries:
            if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():
                (links if entry.is_symlink() else folders).append(entry.path)
            elif _is_input_name(entry.name) and (os.path.isfile(entry.path) or not os.path.exists(entry.path)):
                # A pipe or a device would never end; a broken link is reported like any unreadable file.
                yield entry.path
        pending += reversed(folders)


def read_path_list(source: str, nul_separated: bool) -> list[str]:
    try:
        with open(sys.stdin.fileno() if source == STDIN else source, "rb", closefd=source != STDIN) as file:
            content = file.read()
    except OSError as error:
        raise HarmonizeError("no_inputs", f"cannot read {source}: {describe(error)}") from None
    if not nul_separated and b"\0" in content:
        raise HarmonizeError(
            "no_inputs", f"{source} holds NUL bytes: add -0 if they part the paths, or save it as UTF-8"
        )
    text = content.decode("utf-8-sig", "surrogateescape")
    lines = text.split("\0") if nul_separated else text.replace("\r", "\n").split("\n")
    # Windows copies a path in quotes, and editors leave spaces; a file that really has such a name wins.
    paths = [line if nul_separated or os.path.lexists(line) else line.strip().strip('"') for line in lines]
    return [os.path.join(os.curdir, path) if path == STDIN else path for path in paths if path]


def find_inputs(
    named: Sequence[str],
    listed: Sequence[str] = (),
    root: str | None = None,
    shard: str | None = None,
) -> Inputs:
    """The inputs in order, each once: those named on the command line, then those listed in a file."""
    part = None if shard is None else Shard.parse(shard)
    named = expand_wildcards(named)
    paths = [*named, *listed]
    inputs: list[str] = []
    folders, archives, missing, not_files = set(), set(), set(), set()
    for index, path in enumerate(paths):
        is_folder = path != STDIN and os.path.isdir(path)
        inputs += scan_folder(path) if is_folder else [path]
        if path == STDIN:
            continue
        if is_folder or os.path.isfile(path):
            if not is_folder and has_archive_name(path):
                archives.add(path)
        elif not os.path.exists(path):
            missing.add(path)
        elif index >= len(named):
            not_files.add(path)
        folders.add(os.path.abspath(path if is_folder or path in archives else os.path.dirname(path)))
    if len(paths) > 1:
        first_names: dict[str, str] = {}
        for path in inputs:
            first_names.setdefault(path if path == STDIN else os.path.abspath(path), path)
        inputs = list(first_names.values())
    if not any(_has_files(path) if path in archives else path == STDIN or os.path.lexists(path) for path in inputs):
        absent = next((f"no such file or folder: {path}" for path in inputs if path not in archives), None)
        raise HarmonizeError(
            "no_inputs", absent or f"no MIDI files ({' '.join(_SUFFIXES)}) in {', '.join(paths[:3]) or 'the list'}"
        )
    return Inputs(
        inputs,
        _deepest_holding(folders or {os.getcwd()}) if root is None else _checked_root(root, folders),
        bool(archives) or bool(part) or inputs != paths[:1],
        root is not None,
        part,
        frozenset(archives),
        frozenset(missing),
        frozenset(not_files),
    )


def expand_wildcards(paths: Sequence[str]) -> list[str]:
    """Where the shell does not."""
    return [match for path in paths for match in _expanded(path)]


def _expanded(path: str) -> list[str]:
    """Only * and ?, which no Windows name can hold: `song [live].mid` means itself."""
    if _SHELL_EXPANDS_WILDCARDS or not ("*" in path or "?" in path):
        return [path]
    return sorted(glob.glob(path.replace("[", "[[]"), recursive=True)) or [path]


def _has_files(archive: str) -> bool:
    try:
        with closing(_files_in(archive)) as files:
            return any(files)
    except HarmonizeError:
        return True  # The run reports the damage.


def _deepest_holding(folders: set[str]) -> str:
    try:
        return os.path.commonpath(folders)
    except ValueError:
        raise HarmonizeError("no_inputs", "the inputs lie on different drives; analyse each drive on its own") from None


def _checked_root(given: str, folders: set[str]) -> str:
    """Through a link, the root may be spelled otherwise than the inputs."""
    for root in (os.path.abspath(given), os.path.realpath(given)):
        start = os.path.normcase(os.path.join(root, ""))
        outside = [folder for folder in folders if not os.path.normcase(os.path.join(folder, "")).startswith(start)]
        if not outside:
            return root
    raise HarmonizeError("bad_option", f"--root {given} does not hold the inputs in {min(outside)}")
