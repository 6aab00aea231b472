"""Charts of iReal and of the Imaginary Book, with one label for each beat and repeats unrolled."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from harmonize.theory.key import Key
from harmonize.training.harmony.corpora.dialects import read_in_dialect
from harmonize.training.harmony.corpora.labelled import Label, Transcription, beats_in
from harmonize.training.harmony.corpora.tonics import key_of_signature
from harmonize.training.harmony.pieces import RESOLUTION

_DIALECT = ((r"(?<=\d)\+", "#5"), (r"(?<=[A-Gb#])0", "o"), (r"(?<=[A-Gb#])4", "sus4"))


def read_ireal(path: Path, title: str) -> Transcription:
    tune = _ireal_tunes(path)[title]
    parts = []
    for section in tune["Sections"]:
        main = section["MainSegment"]["Chords"]
        endings = [part for ending in section.get("Endings", ()) for part in (main, ending["Chords"])]
        parts += endings or [main] * (1 + section.get("Repeats", 0))
    # Chords in parentheses are alternatives.
    bars = [bar.split(",") for part in parts if part for bar in re.sub(r"\(.*?\)", "", part).split("|")]
    beats = beats_in(*map(int, tune.get("TimeSignature", "4/4").split("/")))
    labels = _labels(bars, beats)
    # No tune of the file has the key C: it is left out, as an unknown key would be.
    key = Key.parse(tune["Key"]) if "Key" in tune else key_of_signature(Key(0, False), labels)
    return Transcription(beats, [label._replace(key=key) for label in labels])


def read_imaginary(text: str) -> Transcription:
    header = dict(re.findall(r"^(\w+) = (.*?)\s*$", text, re.MULTILINE))
    body = " ".join(line for line in text.splitlines() if "=" not in line)
    beats = beats_in(*map(int, header["TimeSig"].split()))
    labels = _labels([bar.split() for bar in body.split("|") if bar.strip()], beats)
    signature = header.get("DBKeySig", "U")  # U is unknown.
    key = None if signature == "U" else key_of_signature(Key.parse(signature), labels)
    return Transcription(beats, [label._replace(key=key) for label in labels])


@lru_cache(maxsize=1)
def _ireal_tunes(path: Path) -> dict[str, Any]:
    return {tune["Title"]: tune for tune in json.loads(path.read_bytes())}


def _labels(bars: list[list[str]], beats: int) -> list[Label]:
    """A bar's symbols share it evenly, the earlier ones taking what is left over. An empty one holds the last."""
    labels: list[Label] = []
    chord = None
    for bar in bars:
        for beat in range(beats):
            symbol = bar[beat * len(bar) // beats]
            chord = read_in_dialect(symbol, _DIALECT) if symbol else chord
            labels.append(Label(len(labels) * RESOLUTION, (len(labels) + 1) * RESOLUTION, None, chord))
    return labels
