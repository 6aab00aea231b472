"""What is done to each chunk of inputs, wherever it runs: in this process, in a worker or on a cluster."""

import hashlib
import importlib
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from harmonize.errors import Problem, as_problem
from harmonize.pipeline.plan import Plan
from harmonize.pipeline.sources import Source
from harmonize.pipeline.stages import Analysed, Scorer, failed, run_stages
from harmonize.reports import FORMATS, Style
from harmonize.reports.report_json import json_line
from harmonize.reports.subject import Subject
from harmonize.reports.summary import Summary, summarise
from harmonize.results import Analysis


@dataclass(frozen=True)
class Outcome:
    summary: Summary
    report: bytes  # the JSON line
    files: dict[str, bytes] = field(default_factory=dict)  # by format
    packed_report: bytes = b""  # compressed here, to spare the process that keeps the ledger
    subject: Subject | None = None
    resumed: bool = False


class Order(NamedTuple):
    source: Source
    paths: dict[str, str]  # where each format will be written


@dataclass(frozen=True)
class Job:
    plan: Plan
    formats: tuple[str, ...]
    style: Style
    keeps_ledger: bool = False
    keeps_subject: bool = False

    @cached_property
    def fingerprint(self) -> str:
        """The same for two jobs that give the same outputs."""
        settings = (self.plan.versions, self.plan.key, self.plan.tracks, sorted(self.formats), self.style)
        return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]

    def process(self, orders: list[Order], score: Scorer) -> list[Outcome]:
        works = run_stages([order.source for order in orders], self.plan, score)
        return [self._render(order, work) for order, work in zip(orders, works, strict=True)]

    def in_this_process(self, chunks: Iterable[list[Order]], score: Scorer) -> Iterator[list[Outcome]]:
        return (self.process(chunk, score) for chunk in chunks)

    def failure(self, source: Source, problem: Problem) -> Outcome:
        return self._outcome(failed(source, problem, self.plan))

    def _render(self, order: Order, work: Analysed) -> Outcome:
        if not (work.midi and work.song and work.findings):
            return self._outcome(work.analysis)
        subject = Subject(
            replace(work.analysis, outputs=tuple(order.paths.values())), work.findings, work.song, work.midi, self.style
        )
        outcome = self._outcome(subject.analysis, len(work.song.notes))
        try:
            for name in self.formats:
                module = importlib.import_module(f"harmonize.reports.{FORMATS[name].module}")
                outcome.files[name] = outcome.report if name == "json" else module.render(subject)
        except Exception as error:
            return self.failure(order.source, as_problem(error))
        return replace(outcome, subject=subject) if self.keeps_subject else outcome

    def _outcome(self, analysis: Analysis, notes: int | None = None) -> Outcome:
        report = json_line(analysis)
        return Outcome(
            summarise(analysis, notes), report, packed_report=zlib.compress(report, 1) if self.keeps_ledger else b""
        )
