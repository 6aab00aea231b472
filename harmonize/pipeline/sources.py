"""Inputs as bytes, and how many are taken at a time."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, NamedTuple

from harmonize import limits
from harmonize.errors import HarmonizeError, Problem, describe

CHUNK_FILES, _CHUNK_BYTES = 16, 2**20


class Source(NamedTuple):
    """An input's bytes, or why they could not be had."""

    name: str | None
    data: bytes = b""
    sha256: str | None = None
    problem: Problem | None = None


def read_source(given: str | os.PathLike[str] | bytes | bytearray | memoryview) -> Source:
    if isinstance(given, bytes | bytearray | memoryview):
        return _source(None, bytes(given))
    name = os.fspath(given)
    try:
        with open(name, "rb") as file:
            return read_stream(name, file)
    except (OSError, ValueError) as error:
        why = describe(error) if isinstance(error, OSError) else error
        code = "not_found" if isinstance(error, FileNotFoundError) else "unreadable"
        return Source(name, problem=Problem(code, f"cannot read it: {why}"))


def read_stream(name: str, stream: BinaryIO) -> Source:
    return _source(name, stream.read(limits.MAX_BYTES + 1))


def _source(name: str | None, data: bytes) -> Source:
    try:
        limits.check_size(data)
    except HarmonizeError as error:
        return Source(name, problem=error.problem)
    return Source(name, data, hashlib.sha256(data).hexdigest())


def in_chunks[Item](
    items: Iterable[Item], size_of: Callable[[Item], int], most: int = CHUNK_FILES
) -> Iterator[list[Item]]:
    """Enough files to fill the networks' batches, and few enough bytes to keep memory flat."""
    chunk: list[Item] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if len(chunk) >= most or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
