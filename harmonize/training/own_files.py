"""Splitting a user's own files."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

_VALIDATION_EVERY = 10


def deal(paths: Iterable[Path]) -> Iterator[tuple[int, Path, str]]:
    """Each file's rank and split, in a shuffled order that their names fix. One in ten is for validation."""
    for rank, path in enumerate(sorted(paths, key=lambda path: zlib.crc32(bytes(Path(path.name))))):
        yield rank, path, "validation" if rank % _VALIDATION_EVERY == 1 else "train"
