"""What is done to each chunk of inputs, wherever it runs: in this process, in a worker or on a cluster."""

import hashlib
import importlib
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from harmonize.analysis import Analysis
from harmonize.errors import Problem
from harmonize.plan import Plan
from harmonize.reports import FORMATS, Style
from harmonize.reports.piece import Piece
from harmonize.reports.report_json import json_line
from harmonize.reports.summary import Summary, summarise
from harmonize.stages import Scorer, Source, Work, as_problem, failed, run_stages


@dataclass(frozen=True)
class Outcome:
    summary: Summary
    report: bytes  # the JSON line
    files: dict[str, bytes] = field(default_factory=dict)  # by format
    packed_report: bytes = b""  # compressed here, to spare the process that keeps the ledger
    piece: Piece | None = None
    resumed: bool = False


class Task(NamedTuple):
    source: Source
    paths: dict[str, str]  # where each format will be written


@dataclass(frozen=True)
class Job:
    plan: Plan
    formats: tuple[str, ...]
    style: Style
    keeps_ledger: bool = False
    keeps_piece: bool = False

    @cached_property
    def fingerprint(self) -> str:
        """The same for two jobs that give the same outputs."""
        settings = (self.plan.versions, self.plan.key, self.plan.tracks, sorted(self.formats), self.style)
        return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]

    def process(self, tasks: list[Task], score: Scorer) -> list[Outcome]:
        works = run_stages([task.source for task in tasks], self.plan, score)
        return [self._render(task, work) for task, work in zip(tasks, works, strict=True)]

    def in_this_process(self, chunks: Iterable[list[Task]], score: Scorer) -> Iterator[list[Outcome]]:
        return (self.process(chunk, score) for chunk in chunks)

    def failure(self, source: Source, problem: Problem) -> Outcome:
        return self._outcome(failed(source, problem, self.plan))

    def _render(self, task: Task, work: Work) -> Outcome:
        if not (work.midi and work.song):
            return self._outcome(work.analysis)
        piece = Piece(replace(work.analysis, outputs=tuple(task.paths.values())), work.song, work.midi, self.style)
        outcome = self._outcome(piece.analysis)
        try:
            for name in self.formats:
                module = importlib.import_module(f"harmonize.reports.{FORMATS[name].module}")
                outcome.files[name] = outcome.report if name == "json" else module.render(piece)
        except Exception as error:
            return self.failure(task.source, as_problem(error))
        return replace(outcome, piece=piece) if self.keeps_piece else outcome

    def _outcome(self, analysis: Analysis) -> Outcome:
        report = json_line(analysis)
        return Outcome(
            summarise(analysis), report, packed_report=zlib.compress(report, 1) if self.keeps_ledger else b""
        )
