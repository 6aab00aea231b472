"""What is done to each chunk of inputs, wherever it runs: in this process, in a worker or on a cluster."""

import hashlib
import importlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import NamedTuple

from harmonize.batch.passes import add_to, pack, unpack
from harmonize.errors import Problem, as_problem
from harmonize.pipeline.isolation import isolating_faults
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
    written: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()  # outputs that the user has changed


class Order(NamedTuple):
    source: Source
    paths: dict[str, str]  # where each format will be written
    outputs: tuple[str, ...] = ()  # those, and what the input has from earlier runs
    earlier: bytes | None = None  # the packed report that this pass adds to
    entry: int | None = None  # in the ledger
    way_to_index: str | None = None  # from its page, if the folder has an index.html


def short_hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Job:
    plan: Plan
    formats: tuple[str, ...]
    style: Style
    keeps_ledger: bool = False
    keeps_subject: bool = False

    @cached_property
    def settings(self) -> dict[str, str]:
        """For each pass that runs, a hash of all that decides what it finds."""
        plan = self.plan
        options = [getattr(plan, part.name) for part in fields(plan) if part.name not in ("checkpoints", "tasks")]
        models: dict[str, list[str | None]] = {}
        for kind, task in plan.tasks.items():
            models.setdefault(task.runs_with, []).append(plan.versions[kind])
        return {name: short_hash(plan.versions["harmonize"], ids, options) for name, ids in models.items()}

    def process(self, orders: list[Order], score: Scorer) -> list[Outcome]:
        def run(some: Sequence[Order]) -> Iterator[Outcome]:
            return map(self._render, some, run_stages([order.source for order in some], self.plan, score), strict=True)

        return isolating_faults(run, orders, lambda order, error: self.failure(order.source, as_problem(error)))

    def in_this_process(self, chunks: Iterable[list[Order]], score: Scorer) -> Iterator[list[Outcome]]:
        return (self.process(chunk, score) for chunk in chunks)

    def failure(self, source: Source, problem: Problem) -> Outcome:
        return self._outcome(failed(source, problem, self.plan))

    def _render(self, order: Order, work: Analysed) -> Outcome:
        if not (work.midi and work.song and work.findings):
            return self._outcome(work.analysis)
        fresh = replace(work.analysis, outputs=order.outputs)
        try:
            whole = add_to(unpack(order.earlier), fresh) if order.earlier else fresh
            # Chords are drawn from the findings, which an earlier pass does not leave behind.
            shown = whole if whole.chords is fresh.chords else fresh
            subject = Subject(shown, work.findings, work.song, work.midi, self.style, order.way_to_index)
            outcome = self._outcome(whole, len(work.song.notes))
            for name in self.formats:
                module = importlib.import_module(f"harmonize.reports.{FORMATS[name].module}")
                outcome.files[name] = outcome.report if name == "json" else module.render(subject)
        except Exception as error:
            return self.failure(order.source, as_problem(error))
        return replace(outcome, subject=subject) if self.keeps_subject else outcome

    def _outcome(self, analysis: Analysis, notes: int | None = None) -> Outcome:
        report = json_line(analysis)
        return Outcome(summarise(analysis, notes), report, packed_report=pack(report) if self.keeps_ledger else b"")
