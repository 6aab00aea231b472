"""The corpus's file formats, as songs. Text formats hold many tunes to a file."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import symusic

from harmonize.errors import HarmonizeError
from harmonize.midi.reading import load_song
from harmonize.music.song import Song, make_notes
from harmonize.music.timeline import Timeline
from harmonize.theory.pitch import parse_note, pitch_class

_RESOLUTION = 480
_FIELD = re.compile(r"\[?([XTLMK]):([^\]\n]*)\]?\s*")


def read_songs(path: Path, file_format: str, most_tunes: int) -> Iterator[Song]:
    """`file_format` is the source list's. A tune that its own author got wrong is passed over."""
    if file_format == "midi":
        try:
            yield load_song(path.read_bytes())
        except HarmonizeError as error:
            raise HarmonizeError(error.code, f"{path}: {error}") from None
    elif file_format in ("mxl", "musicxml"):
        yield from _read_musicxml(path)
    else:
        text = path.read_text(encoding="utf-8")
        if file_format == "abc":
            tunes = [text]
        elif file_format.startswith("json"):
            tunes = [piece["abc"] for piece in json.loads(text)["pieces"] if piece.get("abc")]
        else:
            tunes = [_folk_rnn_abc(tune) for tune in re.split(r"\n\s*\n", text.strip())]
        for tune in tunes[:: len(tunes) // most_tunes + 1]:
            yield from _read_abc(tune)


def _folk_rnn_abc(tune: str) -> str:
    fields, position = {"M": "4/4", "L": "1/8", "K": "C"}, 0
    while field := _FIELD.match(tune, position):
        fields[field[1]], position = field[2], field.end()
    body = re.sub(r"(\|[12]) ", r"\1\t", tune[position:]).replace(" ", "")
    return f"X:1\nM:{fields['M']}\nL:{fields['L']}\nK:{fields['K']}\n{body}\n"


def _read_abc(tune: str) -> Iterator[Song]:
    # Chord symbols would be played as an accompaniment that nobody composed.
    tune = re.sub(r'"[^"\n]*"', '""', tune).replace('=""', "=x").replace('""', "")
    try:
        with _silenced():
            midi = symusic.Score.from_abc(tune).dumps_midi()  # type: ignore[attr-defined]
        yield load_song(midi)
    except (RuntimeError, ValueError, HarmonizeError):
        return


def _read_musicxml(path: Path) -> Iterator[Song]:
    """The notes as written, with repeats not played out."""
    content = path.read_bytes()
    if path.suffix == ".mxl":
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = archive.read(
                next(name for name in archive.namelist() if name.endswith("xml") and "META-INF" not in name)
            )
    try:
        rows = [row for part in ElementTree.fromstring(content).iter("part") for row in _part_notes(part)]
    except (ElementTree.ParseError, ValueError):
        return
    if rows:
        start, end, pitch = np.rint(rows).astype(np.int64).T
        yield Song(make_notes(start, end, pitch), Timeline(_RESOLUTION))


def _part_notes(part: ElementTree.Element) -> Iterator[tuple[float, float, float]]:
    now, start, scale = 0.0, 0.0, float(_RESOLUTION)
    for element in part.iter():
        if element.tag == "divisions":
            scale = _RESOLUTION / float(element.text or 1)
        elif element.tag in ("note", "forward", "backup"):
            length = scale * float(element.findtext("duration") or 0)
            if element.find("chord") is None:
                start, now = now, max(now + (-length if element.tag == "backup" else length), 0)
            if (step := element.findtext("pitch/step")) and element.find("tie[@type='stop']") is None:
                octave, alter = (float(element.findtext(f"pitch/{name}") or 0) for name in ("octave", "alter"))
                yield start, start + length, pitch_class(parse_note(step)) + alter + 12 * (octave + 1)


@contextmanager
def _silenced() -> Iterator[None]:
    """Hides what a library's child process prints on stdout."""
    saved = os.dup(1)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
