"""`harmonize evaluate beats`: folders of `x.mid` beside `x.beats`."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from harmonize.batch.inputs import scan_folder
from harmonize.errors import HarmonizeError

_TOLERANCE_SECONDS = 0.07


def evaluate_beats(folder: Path, analyse: Callable[[list[str]], Iterator[dict[str, Any]]]) -> dict[str, Any]:
    """A file that fails scores 0."""
    files = [(name, path, read_beats(path)) for name, paths in find_sets(folder).items() for path in paths]
    scores: dict[str, list[tuple[float, float]]] = {}
    for (name, _, (beats, is_downbeat)), report in zip(
        files, analyse([str(path) for _, path, _ in files]), strict=True
    ):
        bars = [bar for bar in report["bars"] or () if bar["beat_seconds"]]
        found = np.array([beat for bar in bars for beat in bar["beat_seconds"]])
        downbeats = np.array([bar["beat_seconds"][0] for bar in bars if bar["number"] > 0])
        scores.setdefault(name, []).append(score_piece(beats, is_downbeat, found, downbeats))
    return {"sets": {name: mean_figures(pairs) for name, pairs in scores.items()}}


def score_piece(
    beats: np.ndarray, is_downbeat: np.ndarray, found: np.ndarray, downbeats: np.ndarray
) -> tuple[float, float]:
    """Labels that mark no downbeat say nothing about the bars."""
    return f_measure(beats, found), f_measure(beats[is_downbeat], downbeats) if is_downbeat.any() else math.nan


def mean_figures(scores: list[tuple[float, float]]) -> dict[str, Any]:
    beat, downbeat = ([score for score in column if not math.isnan(score)] for column in zip(*scores, strict=True))
    means = [round(100 * sum(column) / len(column), 1) if column else None for column in (beat, downbeat)]
    return {"files": len(scores), "beat": means[0], "downbeat": means[1]}


def f_measure(labelled: np.ndarray, found: np.ndarray) -> float:
    """As mir_eval's `beat.f_measure`, for times in order."""
    hits, waiting = 0, found[::-1].tolist()
    for time in labelled.tolist():
        while waiting and waiting[-1] + _TOLERANCE_SECONDS < time:
            waiting.pop()
        if waiting and waiting[-1] - _TOLERANCE_SECONDS <= time:
            waiting.pop()
            hits += 1
    return 2 * hits / max(len(labelled) + len(found), 1)


def find_sets(folder: Path) -> dict[str, list[Path]]:
    """MIDI files that have beats beside them, by the folder that they lie in."""
    sets: dict[str, list[Path]] = {}
    for path in map(Path, scan_folder(str(folder)) if folder.is_dir() else ()):
        if path.with_suffix(".beats").is_file():
            name = path.parent.relative_to(folder).as_posix()
            sets.setdefault(folder.resolve().name if name == "." else name, []).append(path)
    if not sets:
        raise HarmonizeError("no_data", f"{folder} holds no MIDI file with a .beats file beside it")
    return sets


def read_beats(midi: Path) -> tuple[np.ndarray, np.ndarray]:
    """The seconds of each beat, and whether it is a downbeat. A line has the seconds, then 1 for a downbeat."""
    path, marks = midi.with_suffix(".beats"), {}
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise HarmonizeError("bad_labels", f"cannot read {path} as UTF-8 text: {error}") from None
    for number, line in enumerate(lines, 1):
        try:
            match [float(field) for field in line.split()]:
                case []:
                    pass
                case [seconds, *place] if len(place) < 2 and math.isfinite(seconds):
                    marks[seconds] = place == [1]
                case _:
                    raise ValueError
        except ValueError:
            why = f"expected seconds, a tab, and 1 for a downbeat, not {line[:40]!r}"
            raise HarmonizeError("bad_labels", f"{path}, line {number}: {why}") from None
    if not marks:
        raise HarmonizeError("bad_labels", f"{path} holds no beats")
    seconds_in_order = sorted(marks)
    return np.array(seconds_in_order), np.array([marks[seconds] for seconds in seconds_in_order])
