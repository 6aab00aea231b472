"""Prepared training data: many small arrays and their descriptions in one safetensors file."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from platformdirs import user_cache_path

from harmonize.store.atomic import write_atomically

# Raise this when an importer changes what it produces.
_VERSION = 2
Record = tuple[dict[str, Any], dict[str, np.ndarray]]


def cache_folder() -> Path:
    return user_cache_path("harmonize")


def cached(
    name: str, files: list[Path], layout: dict[str, np.dtype], prepare: Callable[[], list[Record]]
) -> list[Record]:
    """What `prepare` returns, kept until any of `files` changes. `layout` gives each array's type."""
    stamps = [(str(path.resolve()), (status := path.stat()).st_size, status.st_mtime_ns) for path in files]
    digest = hashlib.sha256(repr((_VERSION, layout, stamps)).encode()).hexdigest()[:16]
    path = cache_folder() / "prepared" / f"{name}-{digest}.safetensors"
    if not path.exists():
        _save(path, prepare(), layout)
    with safetensors.safe_open(path, "np") as file:
        descriptions = json.loads(file.metadata()["descriptions"])
        columns = {}
        for array, dtype in layout.items():
            ends = file.get_tensor(f"{array}.ends")
            joined = np.empty(ends[-1], dtype)
            for column in dtype.names or ():
                joined[column] = file.get_tensor(f"{array}.{column}")
            columns[array] = np.split(joined, ends[1:-1])
    return [
        (description, {array: columns[array][row] for array in layout}) for row, description in enumerate(descriptions)
    ]


def _save(path: Path, records: list[Record], layout: dict[str, np.dtype]) -> None:
    tensors = {}
    for array, dtype in layout.items():
        parts = [np.empty(0, dtype), *(arrays[array] for _, arrays in records)]
        tensors[f"{array}.ends"] = np.cumsum([len(part) for part in parts])
        joined = np.concatenate(parts)
        for column in dtype.names or ():
            values = joined[column]
            smallest = np.min_scalar_type(-1 - max(int(values.max(initial=0)), -int(values.min(initial=0))))
            tensors[f"{array}.{column}"] = values.astype(smallest)
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"descriptions": json.dumps([description for description, _ in records])}
    write_atomically(path, safetensors.numpy.save(tensors, metadata))
