"""Checkpoints from the bundle, a folder or the Hugging Face Hub.

A checkpoint is one safetensors file. Its metadata has one entry, `harmonize`: a JSON object with the
format version, the kind of model, an id that is a hash of everything which decides its results, the
model's configuration, and a record of its training. An older format is upgraded as it is read.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from harmonize.errors import HarmonizeError
from harmonize.store.atomic import write_atomically
from harmonize.store.bundle import bundled
from harmonize.store.upgrade import upgrade

FORMAT = 2
BUNDLED = "bundled"
HUB_SCHEME = "hf://"


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    kind: str
    id: str
    config: dict[str, Any]
    training: dict[str, Any]
    tensors: dict[str, np.ndarray]

    @contextmanager
    def interpreted(self) -> Iterator[None]:
        """Around code that builds a model from the contents, in case they are not what it expects."""
        try:
            yield
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            detail = " ".join(str(error).split())[:160]
            raise _unusable(self.path, f"does not fit this version of harmonize: {detail}") from None


def file_name(kind: str) -> str:
    return f"{kind}.safetensors"


def _identify(config: dict[str, Any], tensors: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(config, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()[:12]


def save(
    folder: Path, kind: str, config: dict[str, Any], training: dict[str, Any], tensors: dict[str, np.ndarray]
) -> Checkpoint:
    tensors = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    header = {"format": FORMAT, "kind": kind, "id": _identify(config, tensors), "config": config, "training": training}
    write_atomically(folder / file_name(kind), safetensors.numpy.save(tensors, {"harmonize": json.dumps(header)}))
    return read(folder / file_name(kind), kind)


def read(path: Path, kind: str) -> Checkpoint:
    try:
        with safetensors.safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {}).get("harmonize", "{}"))
            if not header:
                raise _unusable(path, "is not a harmonize checkpoint; it holds some other model")
            if header["format"] > FORMAT:
                raise _unusable(path, f"has the newer format {header['format']}; upgrade harmonize to read it")
            if header["kind"] != kind:
                raise _unusable(path, f"holds the {header['kind']} model, not the {kind} model")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (no dict)
        if _identify(header["config"], tensors) != header["id"]:
            raise _unusable(path, "is corrupt: its contents do not match its id")
        config = upgrade(kind, header["format"], header["config"])
        return Checkpoint(path, kind, header["id"], config, header["training"], tensors)
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError) as error:
        raise _unusable(path, f"is corrupt: {error}") from None
    except OSError as error:
        raise _unusable(path, f"cannot be read: {error}") from None


def _unusable(path: Path, why: str) -> HarmonizeError:
    return HarmonizeError("bad_weights", f"{path} {why}")


def resolve_source(source: str | os.PathLike[str] | None) -> str:
    return os.fspath(source) if source is not None else os.environ.get("HARMONIZE_WEIGHTS") or BUNDLED


def load(source: str, kind: str, or_bundled: bool = False) -> Checkpoint:
    """With `or_bundled`, a source that has no model of this kind gives the bundled one."""
    if source.startswith(HUB_SCHEME):
        from harmonize.store.hub import NotOnHubError, download

        try:
            return read(download(source.removeprefix(HUB_SCHEME), file_name(kind)), kind)
        except NotOnHubError:
            if not or_bundled:
                raise
            return load(BUNDLED, kind)
    folder = bundled("weights") if source == BUNDLED else Path(source).expanduser()
    if not source or not os.path.isdir(folder):
        raise HarmonizeError("bad_weights", f"no weights at {source!r}: give bundled, a folder or hf://OWNER/REPO")
    if or_bundled and not os.path.lexists(folder / file_name(kind)):
        folder = bundled("weights")
    if not os.path.isfile(folder / file_name(kind)):
        raise HarmonizeError("bad_weights", f"{folder} has no {file_name(kind)}; --only runs a single model")
    return read(folder / file_name(kind), kind)
