"""Transcriptions of recordings: McGill Billboard, the Rolling Stone 200, Isophonics and USPop 2002."""

import json
import re
from collections import Counter
from typing import NamedTuple

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.training.harmony.corpora.harte import read_harte
from harmonize.training.harmony.corpora.labelled import Label, Transcription, beats_in
from harmonize.training.harmony.corpora.tonics import with_modes
from harmonize.training.harmony.pieces import RESOLUTION


class _Slot(NamedTuple):
    """One of a bar's equal parts."""

    tonic: Key | None
    harte: str  # `.` holds the chord before


class _Bar(NamedTuple):
    beats: int
    slots: list[_Slot]


def read_billboard(text: str) -> Transcription:
    bars, beats, tonic = [], 4, None
    for line in text.splitlines():
        if line.startswith("# metre:"):
            beats = _beats(line)
        elif line.startswith("# tonic:"):
            tonic = Key.parse(line.partition(":")[2])
        elif phrase := re.search(r"\|(.*)\|(?:\s*x(\d+))?", line):
            for bar in phrase[1].split("|") * int(phrase[2] or 1):
                slots = [_Slot(tonic, word) for word in bar.split() if not word.startswith("(")]
                bars.append(_Bar(_beats(bar) if bar.lstrip().startswith("(") else beats, slots))
    return _in_bars(bars)


def read_rolling_stone(text: str) -> Transcription:
    """De Clercq's analysis, which is the first two of the Humdrum spines."""
    bars, beats, tonic = [_Bar(4, [])], 4, None
    for line in text.splitlines():
        numeral, harte, *_ = *line.split("\t"), ""
        if numeral.startswith("="):
            bars.append(_Bar(beats, []))
        elif re.match(r"\*M\d", numeral):
            beats = _beats(numeral)
            bars[-1] = bars[-1]._replace(beats=beats)
        elif re.fullmatch(r"\*[A-G][-#]?:", numeral):
            tonic = Key.parse(numeral[1:-1].replace("-", "b"))
        elif numeral and numeral[0] not in "*!":
            bars[-1].slots.append(_Slot(tonic, "N" if numeral == "r" else harte.replace("-", "b")))
    return _in_bars(bars)


def read_isophonics(text: str) -> Transcription:
    found = {annotation["namespace"]: annotation["data"] for annotation in json.loads(text)["annotations"]}
    keys = [entry for entry in found.get("key_mode", ()) if entry["value"] != "N"]
    labels = []
    for entry in found["chord"]:
        start, end = entry["time"], entry["time"] + entry["duration"]
        names = (key["value"] for key in keys if 0 <= (start + end) / 2 - key["time"] < key["duration"])
        key = next((Key.parse(name.partition(":")[0]) for name in names), None)
        labels.append(_in_seconds(start, end, key, read_harte(entry["value"])))
    return Transcription(None, with_modes(labels))


def read_uspop(text: str) -> Transcription:
    rows = (line.split() for line in text.splitlines() if line.strip())
    return Transcription(None, [_in_seconds(float(start), float(end), None, read_harte(x)) for start, end, x in rows])


def _in_seconds(start: float, end: float, key: Key | None, chord: Chord | None) -> Label:
    return Label(round(1000 * start), round(1000 * end), key, chord)


def _beats(text: str) -> int:
    return beats_in(*map(int, re.findall(r"(\d+)/(\d+)", text)[0]))


def _in_bars(bars: list[_Bar]) -> Transcription:
    """Every bar gets the length of the song's commonest, so that an odd one moves no later downbeat."""
    bars = [bar for bar in bars if bar.slots]
    beats = Counter(bar.beats for bar in bars).most_common(1)[0][0]
    labels: list[Label] = []
    for number, (_, slots) in enumerate(bars):
        for place, (tonic, harte) in enumerate(slots):
            start, end = (round((number + edge / len(slots)) * beats * RESOLUTION) for edge in (place, place + 1))
            if harte != ".":
                labels.append(Label(start, end, tonic, read_harte(harte)))
            elif labels:
                labels[-1] = labels[-1]._replace(end=end)
    return Transcription(beats, with_modes(labels))
