"""The corpus's file formats, as songs. Text formats hold many tunes to a file."""

import io
import json
import os
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import symusic

from harmonize.errors import HarmonizeError
from harmonize.midi.reading import load_song
from harmonize.music.song import Song, make_notes
from harmonize.music.timeline import Timeline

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
    except RuntimeError, ValueError, HarmonizeError:
        return


def _read_musicxml(path: Path) -> Iterator[Song]:
    """The notes as written, with repeats not played out."""
    with warnings.catch_warnings(action="ignore"):
        import partitura  # It takes seconds, and only a first run needs it.

    content = path.read_bytes()
    if path.suffix == ".mxl":
        # partitura would look the score up in the archive's index, which in many of OpenEWLD's is not valid XML.
        with zipfile.ZipFile(path) as archive:
            content = archive.read(
                next(name for name in archive.namelist() if name.endswith("xml") and "META-INF" not in name)
            )
    try:
        with warnings.catch_warnings(action="ignore"):
            notes = partitura.load_musicxml(io.BytesIO(content)).note_array()
    except Exception:  # partitura has no error of its own for a score that breaks the format.
        return
    start = np.rint(_RESOLUTION * (notes["onset_quarter"] - notes["onset_quarter"].min(initial=0)))
    yield Song(
        make_notes(start, start + np.rint(_RESOLUTION * notes["duration_quarter"]), notes["pitch"]),
        Timeline(_RESOLUTION),
    )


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
