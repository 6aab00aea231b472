"""`harmonize evaluate harmony`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from harmonize.evaluation.harmony_metrics import SPAN, Comparison, Pair, chord_bits
from harmonize.evaluation.labelled_folder import COLUMNS, find_sets, read_labels, span
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.theory.key import Key


def evaluate_harmony(folder: Path, analyse: Callable[[list[str]], Iterator[dict[str, Any]]]) -> dict[str, Any]:
    """A file that fails counts as wrong throughout."""
    files = [(name, path, read_labels(path)) for name, paths in find_sets(folder).items() for path in paths]
    pairs: dict[str, list[Pair]] = {}
    for (name, _, labels), report in zip(files, analyse([str(path) for _, path, _ in files]), strict=True):
        predicted = list(map(_span_of, report["chords"] or ()))
        home = Key.parse(report["key"]).pitch_class if report["key"] else UNKNOWN
        pairs.setdefault(name, []).append(Pair(labels, np.array(predicted, SPAN), home))
    pooled = Comparison(pair for found in pairs.values() for pair in found)
    return {
        "sets": {name: Comparison(found).figures() for name, found in pairs.items()},
        "calibration_error": pooled.calibration_error(),
    }


def _span_of(chord: dict[str, Any]) -> tuple[float, ...]:
    cells = [chord[column] for column in (*COLUMNS, "confidence")]
    return span(*cells, tones=chord_bits(chord["quality"], tuple(chord["extensions"])))  # type: ignore[misc]
