"""One run of `analyze`, as the user sees it: data on stdout, and everything else on stderr."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import TextIO

from harmonize.batch.folder import INDEX, SUMMARY, OutputFolder
from harmonize.batch.inputs import Inputs
from harmonize.batch.job import Job, Outcome
from harmonize.batch.run import Executor, run_batch
from harmonize.cli.chart import print_subject
from harmonize.cli.tally import Tally
from harmonize.errors import HarmonizeError
from harmonize.progress import log, plain_console, progress_bar


@dataclass
class Session:
    inputs: Inputs
    job: Job
    out: str | None
    as_json: bool
    to_stdout: bool
    quiet: bool
    stdout: TextIO
    tally: Tally = field(default_factory=Tally)

    def run(self, execute: Executor, chunk_files: int, resume: bool, force: bool) -> int:
        """The exit status."""
        began = time.monotonic()
        shows_bar = self.inputs.is_collection and not self.quiet and not (self.as_json and self.stdout.isatty())
        try:
            with (
                self._folder(force) as folder,
                progress_bar("Analysing", len(self.inputs.paths), shown=shows_bar) as advance,
                closing(run_batch(self.inputs.paths, execute, folder, resume, chunk_files)) as outcomes,
            ):
                for outcome in outcomes:
                    self.tally.add(outcome)
                    self._show(outcome)
                    advance()
        except BrokenPipeError:
            return int(self.tally.failed > 0)
        except HarmonizeError as error:
            if not self.tally.total:
                raise
            log(f"error: {error}")
            return 1
        except KeyboardInterrupt:
            self._note(
                f"Interrupted after {self.tally.total:,} files" + ("; add --resume to go on" if self.out else "")
            )
            return 130
        if self.inputs.is_collection:
            for line in self.tally.lines(time.monotonic() - began):
                self._note(line)
            if self.out:
                self._note(
                    f"Wrote {os.path.join(self.out, SUMMARY)}" + (f" and {INDEX}" if "html" in self.job.formats else "")
                )
        return int(self.tally.failed > 0)

    @contextmanager
    def _folder(self, force: bool) -> Iterator[OutputFolder | None]:
        if self.out is None:
            yield None
            return
        folder = OutputFolder(
            self.out,
            self.inputs,
            self.job,
            force,
            lambda: self._note(f"Waiting for another run to finish with {self.out}"),
        )
        try:
            yield folder
        except BaseException:
            with suppress(HarmonizeError):  # The first failure is the one to tell.
                folder.close()
            raise
        folder.close()

    def _show(self, outcome: Outcome) -> None:
        summary = outcome.summary
        if summary.error:
            log(f"error: {summary.file}: {summary.error}")
        if self.as_json or self.to_stdout:
            self.stdout.buffer.writelines([outcome.report] if self.as_json else outcome.files.values())
            self.stdout.buffer.flush()
        elif outcome.subject:
            print_subject(outcome.subject, plain_console(self.stdout))
            for warning in outcome.subject.analysis.warnings:
                self._note(f"warning: {warning.message} [{warning.code}]")
            self._note(
                f"Wrote {', '.join(outcome.subject.analysis.outputs or [os.path.join(self.out or '', SUMMARY)])}"
            )
        elif outcome.resumed and not self.inputs.is_collection:
            self._note(f"{summary.file}: already done ({summary.key or summary.status})")

    def _note(self, message: str) -> None:
        if not self.quiet:
            log(message)
