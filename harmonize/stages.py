"""The steps on either side of the networks: bytes to model inputs, and scores to an Analysis. No torch."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

from harmonize.analysis import Analysis
from harmonize.authorship.evidence import Evidence, gather_evidence
from harmonize.errors import HarmonizeError, Problem, describe
from harmonize.harmony.decoding import HarmonyScores, decode
from harmonize.harmony.frames import Frames, frame_song
from harmonize.harmony.labelling import label_chords
from harmonize.midi import limits
from harmonize.midi.container import MidiFile, read_midi
from harmonize.midi.song import Song, read_song
from harmonize.plan import Plan

Item = TypeVar("Item")
CHUNK_FILES, _CHUNK_BYTES = 16, 2**20
_HELD_FRAMES = 100_000


class Source(NamedTuple):
    """An input's bytes, or why they could not be had."""

    name: str | None
    data: bytes = b""
    sha256: str | None = None
    problem: Problem | None = None


class ModelInputs(NamedTuple):
    features: np.ndarray | None
    windows: np.ndarray | None


class Scores(NamedTuple):
    harmony: HarmonyScores | None
    authorship: np.ndarray | None


Scorer = Callable[[Sequence[ModelInputs]], list[Scores]]


@dataclass(frozen=True)
class Work:
    """One input on its way through the stages."""

    analysis: Analysis
    midi: MidiFile | None = None
    song: Song | None = None
    frames: Frames | None = None
    evidence: Evidence | None = None

    @property
    def inputs(self) -> ModelInputs:
        return ModelInputs(
            self.frames.features if self.frames else None, self.evidence.windows if self.evidence else None
        )


def read_source(given: str | os.PathLike[str] | bytes | bytearray | memoryview) -> Source:
    if isinstance(given, bytes | bytearray | memoryview):
        return _source(None, bytes(given))
    name = os.fspath(given)
    try:
        with open(name, "rb") as file:
            return read_stream(name, file)
    except (OSError, ValueError) as error:
        why = describe(error) if isinstance(error, OSError) else error
        code = "not_found" if isinstance(error, FileNotFoundError) else "unreadable"
        return Source(name, problem=Problem(code, f"cannot read it: {why}"))


def read_stream(name: str, stream: BinaryIO) -> Source:
    return _source(name, stream.read(limits.MAX_BYTES + 1))


def _source(name: str | None, data: bytes) -> Source:
    try:
        limits.check_size(data)
    except HarmonizeError as error:
        return Source(name, problem=error.problem)
    return Source(name, data, hashlib.sha256(data).hexdigest())


def in_chunks(items: Iterable[Item], size_of: Callable[[Item], int], most: int = CHUNK_FILES) -> Iterator[list[Item]]:
    """Enough files to fill the networks' batches, and few enough bytes to keep memory flat."""
    chunk: list[Item] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if len(chunk) >= most or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def failed(source: Source, problem: Problem, plan: Plan) -> Analysis:
    return Analysis(source.name, source.sha256, "error", problem, versions=plan.versions)


def as_problem(error: Exception) -> Problem:
    """A fault of ours on one file must not end a run over a million."""
    if isinstance(error, HarmonizeError):
        return error.problem
    return Problem("internal_error", f"harmonize failed on this file: {type(error).__name__}: {error}")


def prepare(source: Source, plan: Plan) -> Work:
    if source.problem:
        return Work(failed(source, source.problem, plan))
    try:
        midi = read_midi(source.data)
        song = read_song(midi, plan.tracks)
        analysis = Analysis(
            source.name,
            source.sha256,
            "ok" if len(song.notes) else "empty",
            warnings=tuple(song.warnings),
            duration_seconds=round(float(song.timeline.seconds(song.end_tick)), 4),
            ticks_per_beat=song.timeline.ticks_per_beat,
            chords=() if plan.harmony else None,
            versions=plan.versions,
        )
        if not len(song.notes):
            return Work(analysis, midi, song)
        frames = plan.harmony and frame_song(song, plan.harmony[0].inputs, plan.key_index)
        return Work(analysis, midi, song, frames, plan.authorship and gather_evidence(song, plan.authorship[0]))
    except Exception as error:
        return Work(failed(source, as_problem(error), plan))


def finish(source: Source, work: Work, scores: Scores, plan: Plan) -> Work:
    analysis, song, frames = work.analysis, work.song, work.frames
    try:
        if plan.harmony and song and frames and scores.harmony:
            decoding = plan.harmony[1]
            segments = decode(scores.harmony, decoding, plan.key_index)
            key, chords = label_chords(segments, song, frames.grid, frames.sounding, decoding, plan.key)
            analysis = replace(analysis, key=str(key), chords=chords)
        if plan.authorship and analysis.status == "ok":
            analysis = replace(analysis, authorship=plan.authorship[1].judge(work.evidence, scores.authorship))
    except Exception as error:
        return Work(failed(source, as_problem(error), plan))
    return Work(analysis, work.midi, song)


def run_stages(sources: Sequence[Source], plan: Plan, score: Scorer) -> Iterator[Work]:
    held: list[tuple[Source, Work]] = []
    for count, source in enumerate(sources, 1):
        held.append((source, prepare(source, plan)))
        # A small file can describe hours of music, so frames are counted as well as bytes.
        if count == len(sources) or sum(len(work.frames.grid) for _, work in held if work.frames) > _HELD_FRAMES:
            for entry, scores in zip(held, score([work.inputs for _, work in held]), strict=True):
                yield finish(*entry, scores, plan)
            held = []
