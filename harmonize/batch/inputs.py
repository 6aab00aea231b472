"""Finding the files to analyse. Paths are plain strings, since a run may hold millions."""

import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from harmonize.errors import HarmonizeError, describe

STDIN = "-"
ANNOTATED_SUFFIX = ".annotated.mid"
_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")


class Inputs(NamedTuple):
    paths: list[str]
    root: str  # the deepest folder that holds them all
    is_collection: bool  # a folder or several files, as against one file


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_input_name(name: str) -> bool:
    return name.endswith(_SUFFIXES) and not name.startswith("._") and not name.endswith(ANNOTATED_SUFFIX)


def scan_folder(folder: str, output: str | None = None) -> Iterator[str]:
    """MIDI files at any depth, sorted. A folder that cannot be listed is given too, so that it is reported."""
    visited = {_identity(output)} - {_identity(folder)} if output else set()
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
            elif _is_input_name(entry.name.lower()) and (os.path.isfile(entry.path) or not os.path.exists(entry.path)):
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


def find_inputs(paths: list[str], output: str | None) -> Inputs:
    """The inputs in order, each once."""
    inputs: list[str] = []
    folders = set()
    for path in paths:
        is_folder = path != STDIN and os.path.isdir(path)
        inputs += scan_folder(path, output) if is_folder else [path]
        if path != STDIN:
            folders.add(os.path.abspath(path if is_folder else os.path.dirname(path)))
    if len(paths) > 1:
        first_names: dict[str, str] = {}
        for path in inputs:
            first_names.setdefault(path if path == STDIN else os.path.abspath(path), path)
        inputs = list(first_names.values())
    if not any(path == STDIN or os.path.lexists(path) for path in inputs):
        missing = f"no such file or folder: {inputs[0]}" if inputs else None
        raise HarmonizeError(
            "no_inputs", missing or f"no MIDI files ({' '.join(_SUFFIXES)}) in {', '.join(paths[:3]) or 'the list'}"
        )
    try:
        return Inputs(inputs, os.path.commonpath(folders or {os.getcwd()}), inputs != paths[:1])
    except ValueError:
        raise HarmonizeError("no_inputs", "the inputs lie on different drives; analyse each drive on its own") from None
