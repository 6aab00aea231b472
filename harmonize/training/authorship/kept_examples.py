"""Measured examples, kept in a run's folder, so that `--resume` with other classifier settings takes seconds."""

import hashlib
import json
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy

from harmonize.authorship.model import MultiplicativeLSTM
from harmonize.store.atomic import write_atomically
from harmonize.training.authorship.dataset import Composition
from harmonize.training.authorship.examples import Examples, make_examples
from harmonize.version import __version__

_NAMES = ("source", "family", "style", "split")


def kept_examples(
    path: Path, model: MultiplicativeLSTM, pieces: list[Composition], negatives_per_style: int, seed: int
) -> Examples:
    """They are measured again unless the file holds those of the same model, pieces and settings."""
    digest = hashlib.sha256(repr((__version__, model.settings, negatives_per_style, seed)).encode())
    for tensor in model.state_dict().values():
        digest.update(tensor.cpu().numpy().tobytes())
    for piece in pieces:
        digest.update(repr([piece.human, *(getattr(piece, name) for name in _NAMES)]).encode())
        digest.update(piece.song.notes["start"].tobytes() + piece.song.notes["pitch"].tobytes())
    identity, examples = _read(path) if path.exists() else (None, None)
    if examples is None or identity != digest.hexdigest():
        examples = make_examples(model, pieces, negatives_per_style, np.random.default_rng(seed))
        arrays = {name: value for name, value in vars(examples).items() if name not in ("layout", *_NAMES)}
        about = [digest.hexdigest(), examples.layout, {name: getattr(examples, name).tolist() for name in _NAMES}]
        write_atomically(path, safetensors.numpy.save(arrays, {"about": json.dumps(about)}))
    return examples


def _read(path: Path) -> tuple[str, Examples] | tuple[None, None]:
    try:
        with safetensors.safe_open(path, "np") as file:
            identity, layout, names = json.loads(file.metadata()["about"])
        arrays = safetensors.numpy.load_file(path) | {name: np.array(values) for name, values in names.items()}
    except safetensors.SafetensorError:
        return None, None
    return identity, Examples(tuple(map(tuple, layout)), **arrays)
