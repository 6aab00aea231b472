"""Folders of `x.mid` beside `x.csv`, which `evaluate` scores and `train` can learn from."""

import contextlib
import os
from pathlib import Path

import numpy as np

from harmonize.batch.inputs import scan_folder
from harmonize.corrections.applying import derive_names
from harmonize.corrections.reading import LABEL_QUALITIES, entries, quality_of
from harmonize.corrections.table import Row, Table, read_table
from harmonize.corrections.timing import sounding_stretches, timed_chords
from harmonize.errors import HarmonizeError
from harmonize.evaluation.harmony_metrics import SPAN, spans_of_chords, tone_bits
from harmonize.findings import ChordSpan
from harmonize.harmony.vocabulary import UNKNOWN
from harmonize.midi.reading import load_song
from harmonize.music.song import Song
from harmonize.theory.key import Key
from harmonize.theory.pitch import note_name, parse_note, pitch_class

COLUMNS = ("start_seconds", "end_seconds", "key", "tonicized", "root", "quality", "bass")
_SUFFIXES = (".csv", ".chords.csv")


def find_sets(folder: Path) -> dict[str, list[Path]]:
    """MIDI files that have labels beside them, by the folder that they lie in."""
    sets: dict[str, list[Path]] = {}
    for found in scan_folder(str(folder)) if folder.is_dir() else ():
        path = Path(found)
        if labels_path(path):
            name = path.parent.relative_to(folder).as_posix()
            sets.setdefault(folder.resolve().name if name == "." else name, []).append(path)
    if not sets:
        raise HarmonizeError("no_data", f"{folder} holds no MIDI file with a .csv of labels beside it")
    return sets


def labels_path(midi: Path) -> Path | None:
    """`x.csv` or `x.chords.csv`, with the suffix in any case; `analyze` names the chords of `x.kar` after all of it."""
    suffixes = [spell(suffix) for suffix in _SUFFIXES for spell in (str.lower, str.upper, str.title)]
    for stem in (midi.name, midi.stem):
        paths = (midi.with_name(stem + suffix) for suffix in (*suffixes, ".chords.CSV"))
        found = list({os.stat(path).st_ino or path.name.lower(): path for path in paths if path.is_file()}.values())
        if len(found) > 1:
            raise HarmonizeError("bad_labels", f"{found[0]} and {found[1].name} both label {midi.name}; keep one")
        if found:
            return found[0]
    return None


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
    if not 0 <= start <= end:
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


def read_labels(midi: Path, song: Song | None = None) -> np.ndarray:
    """`song` spares reading the MIDI file again. Time without a chord is left unlabelled."""
    table = read_table(labels_path(midi) or midi.with_suffix(".csv"))
    with contextlib.suppress(OSError, HarmonizeError):  # A file that cannot be read is for the caller to report.
        song = song or load_song(midi.read_bytes())
    has_notes = song is not None and len(song.notes) > 0
    if "symbol" in table.columns and song and has_notes:
        labels = _corrected_labels(table, song)
    else:
        table.require(*COLUMNS)
        labels = np.array(sorted(_plain_label(table, row) for row in table.rows if not row.is_silence), SPAN)
    if not len(labels):
        raise table.problem("it has no chords")
    if song and has_notes:
        table.check_fit(labels["start"].max(), labels["end"].max(), float(song.timeline.seconds(song.end_tick)))
    return labels


def _plain_label(table: Table, row: Row) -> tuple[float, ...]:
    with table.at(row.line):
        start, end = row.number("start_seconds"), row.number("end_seconds")
        if start is None or end is None:
            raise ValueError("it needs both start_seconds and end_seconds")
        notes = (row.note(column) for column in ("tonicized", "root", "bass"))
        tonicized, root, bass = ("" if note is None else note_name(note) for note in notes)
        tones = tone_bits(map(int, row.text("tones").split())) if row.text("tones") else UNKNOWN
        return span(start, end, row.text("key"), tonicized, root, quality_of(row), bass, 0.0, tones, row.text("tonic"))


def _corrected_labels(table: Table, song: Song) -> np.ndarray:
    """As `--chords` reads them. Only in a table that `analyze` wrote is a gap a deleted row."""
    sounding = sounding_stretches(song) if "start_tick" in table.columns else np.empty((0, 2), int)
    rows = timed_chords(table, entries(table), song, sounding)
    names = derive_names([timed.entry for timed in rows], [timed.entry.key or Key(0, False) for timed in rows])
    chords = tuple(ChordSpan(timed.start, timed.end, named, 0.0) for timed, named in zip(rows, names, strict=True))
    labels = spans_of_chords(chords, song.timeline.seconds)
    for column in ("key", "tonicized", "tonic"):
        labels[column][[not timed.entry.key for timed in rows]] = UNKNOWN
    labels["quality"][[timed.entry.row.text("quality") == "other" for timed in rows]] = LABEL_QUALITIES.index("other")
    return labels
