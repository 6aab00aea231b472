"""The steps on either side of the networks: bytes to their inputs, and their scores to an Analysis. No torch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from harmonize.corrections.applying import corrected
from harmonize.errors import Problem, as_problem
from harmonize.findings import Findings
from harmonize.form.sections import find_sections
from harmonize.midi.container import MidiFile, read_midi
from harmonize.midi.markers import read_markers
from harmonize.midi.reading import read_song
from harmonize.music.pulse import file_pulse
from harmonize.music.song import Song
from harmonize.pipeline.describing import describe
from harmonize.pipeline.memory import release_after_huge
from harmonize.pipeline.plan import Plan
from harmonize.pipeline.sources import Source
from harmonize.results import Analysis
from harmonize.task import Prepared

# Both by the kind of task.
ModelInputs = dict[str, np.ndarray]
Scores = dict[str, Any]
Scorer = Callable[[Sequence[ModelInputs]], list[Scores]]
_HELD_BYTES = 100 * 2**20


@dataclass(frozen=True)
class Reading:
    """An input that is ready for the networks, or why it is not."""

    source: Source
    problem: Problem | None = None
    midi: MidiFile | None = None
    song: Song | None = None
    prepared: dict[str, Prepared] = field(default_factory=dict)

    @property
    def inputs(self) -> ModelInputs:
        return {kind: prepared.inputs for kind, prepared in self.prepared.items()}


@dataclass(frozen=True)
class Analysed:
    """A failed input has only the Analysis."""

    analysis: Analysis
    midi: MidiFile | None = None
    song: Song | None = None
    findings: Findings | None = None


def failed(source: Source, problem: Problem, plan: Plan) -> Analysis:
    return Analysis(source.name, source.sha256, "error", problem, versions=plan.versions)


def prepare(source: Source, plan: Plan) -> Reading:
    if source.problem:
        return Reading(source, source.problem)
    try:
        midi = read_midi(source.data)
        song = read_song(midi, plan.tracks)
        tasks = plan.tasks if len(song.notes) else {}
        prepared = {}
        for kind, task in tasks.items():
            release_after_huge(song)
            if (ready := task.prepare(song)) is not None:
                prepared[kind] = ready
        release_after_huge(song)
        return Reading(source, None, midi, song, prepared)
    except Exception as error:
        return Reading(source, as_problem(error))


def finish(reading: Reading, scores: Scores, plan: Plan) -> Analysed:
    source, song = reading.source, reading.song
    if reading.problem:
        return Analysed(failed(source, reading.problem, plan))
    assert song and reading.midi
    try:
        findings = Findings(file_pulse(song))
        for kind, task in plan.tasks.items() if len(song.notes) else ():
            release_after_huge(song)
            findings = task.finish(findings, song, reading.prepared.get(kind), scores.get(kind))
        if findings.chords:
            findings = corrected(findings, song, plan.chords, plan.key) if plan.chords else findings
            findings = replace(findings, sections=find_sections(findings, song, read_markers(reading.midi)))
        release_after_huge(song)
        return Analysed(describe(source, song, findings, plan), reading.midi, song, findings)
    except Exception as error:
        return Analysed(failed(source, as_problem(error), plan))


def run_stages(sources: Sequence[Source], plan: Plan, score: Scorer) -> Iterator[Analysed]:
    held: list[Reading] = []
    for count, source in enumerate(sources, 1):
        held.append(prepare(source, plan))
        inputs = [reading.inputs for reading in held]
        # A small file can describe hours of music, so what the networks get is counted as well as what was read.
        if count == len(sources) or sum(array.nbytes for entry in inputs for array in entry.values()) > _HELD_BYTES:
            for reading, scores in zip(held, score(inputs), strict=True):
                yield finish(reading, scores, plan)
            held = []
