"""Folders of `x.mid` beside `x.csv`, which `evaluate` scores and `train` can learn from."""

import csv
import math
import re
from pathlib import Path

import numpy as np

from harmonize.batch.inputs import scan_folder
from harmonize.errors import HarmonizeError, describe
from harmonize.evaluation.harmony_metrics import SPAN, tone_bits
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.theory.key import Key
from harmonize.theory.kinds import QUALITIES
from harmonize.theory.pitch import parse_note, pitch_class

COLUMNS = ("start_seconds", "end_seconds", "key", "tonicized", "root", "quality", "bass")
LABEL_QUALITIES = (*QUALITIES, "other")


def find_sets(folder: Path) -> dict[str, list[Path]]:
    """MIDI files that have labels beside them, by the folder that they lie in."""
    sets: dict[str, list[Path]] = {}
    for found in scan_folder(str(folder)) if folder.is_dir() else ():
        path = Path(found)
        if path.with_suffix(".csv").is_file():
            name = path.parent.relative_to(folder).as_posix()
            sets.setdefault(folder.resolve().name if name == "." else name, []).append(path)
    if not sets:
        raise HarmonizeError("no_data", f"{folder} holds no MIDI file with a .csv of labels beside it")
    return sets


def span(
    start: float,
    end: float,
    key: str,
    tonicized: str,
    root: str,
    quality: str,
    bass: str,
    confidence: float = 0.0,
    tones: int = UNKNOWN,
    tonic: str = "",
) -> tuple[float, ...]:
    """`tones` has a bit for each semitone above the root. `tonic` serves where the key's mode is not known."""
    if quality not in LABEL_QUALITIES:
        raise ValueError(f"{quality!r} is not one of the qualities {' '.join(LABEL_QUALITIES)}")
    if not 0 <= start <= end < math.inf:
        raise ValueError(f"{start} to {end} is no stretch of time")
    target, root_class, bass_class = (
        pitch_class(parse_note(name)) if name else UNKNOWN for name in (tonicized, root, bass)
    )
    quality_index = LABEL_QUALITIES.index(quality)
    return (
        start,
        end,
        Key.parse(key).index if key else UNKNOWN,
        target,
        root_class,
        quality_index,
        root_class if bass_class == UNKNOWN else bass_class,
        confidence,
        tones,
        Key.parse(key or tonic).pitch_class if key or tonic else UNKNOWN,
    )


def read_labels(midi: Path) -> np.ndarray:
    path, rows = midi.with_suffix(".csv"), []
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise HarmonizeError("bad_labels", f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except OSError as error:
        raise HarmonizeError("bad_labels", f"cannot read {path}: {describe(error)}") from None
    header = next((number for number, line in enumerate(lines) if re.search("start.seconds", line, re.IGNORECASE)), 0)
    delimiter = max(",;\t", key="".join(lines[header : header + 1]).count)
    reader = csv.reader(lines[header:], delimiter=delimiter, skipinitialspace=True)
    try:
        names = [name.strip().lower().replace(" ", "_") for name in next(reader, [])]
        if wrong := [name for name in COLUMNS if names.count(name) != 1]:
            raise ValueError(f"it needs exactly one column named {wrong[0]}")
        for cells in reader:
            if "".join(cells).strip():
                if len(cells) <= max(map(names.index, COLUMNS)) or "".join(cells[len(names) :]).strip():
                    raise ValueError(f"{len(cells)} cells do not fit the {len(names)} columns")
                start, end, key, tonicized, root, quality, bass = (cells[names.index(name)].strip() for name in COLUMNS)
                tones, tonic = (
                    dict(zip(names, cells, strict=False)).get(name, "").strip() for name in ("tones", "tonic")
                )
                rows.append(
                    span(
                        float(start.replace(",", ".")),
                        float(end.replace(",", ".")),
                        key,
                        tonicized,
                        root,
                        quality.lower(),
                        bass,
                        tones=tone_bits(map(int, tones.split())) if tones else UNKNOWN,
                        tonic=tonic,
                    )
                )
    except (ValueError, csv.Error) as error:
        raise HarmonizeError("bad_labels", f"{path}, line {header + reader.line_num}: {error}") from None
    if not rows:
        raise HarmonizeError("bad_labels", f"{path} has no labels")
    return np.array(sorted(rows), SPAN)
