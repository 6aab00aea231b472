"""One run of `analyze`, as the user sees it: data on stdout, and everything else on stderr."""

import os
import time
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from typing import TextIO

from harmonize.batch.folder import OutputFolder
from harmonize.batch.inputs import Inputs
from harmonize.batch.job import Job, Outcome
from harmonize.batch.outputs import SUMMARY
from harmonize.batch.recording import Recorder
from harmonize.batch.run import Executor, run_batch
from harmonize.cli import signals
from harmonize.cli.chart import print_subject
from harmonize.cli.pipes import is_closed_pipe, kept_warning, say, silence
from harmonize.cli.tally import Tally
from harmonize.errors import HarmonizeError
from harmonize.progress import plain_console, progress_bar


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
    has_reader: bool = True

    def run(self, execute: Executor, chunk_files: int, resume: bool, force: bool) -> int:
        """The exit status."""
        began = time.monotonic()
        shows_bar = self.inputs.is_collection and not self.quiet and not (self.as_json and self.stdout.isatty())
        folder = OutputFolder(self.out, self._note, force, self.inputs.paths) if self.out else None
        try:
            signals.unwind_from_now_on()
            with folder or nullcontext():
                recorder = Recorder(folder, self.inputs, self.job) if folder else None
                with (
                    progress_bar("Analysing", self.inputs.count if shows_bar else None, shown=shows_bar) as advance,
                    closing(run_batch(self.inputs, execute, recorder, resume, chunk_files)) as outcomes,
                ):
                    for outcome in outcomes:
                        self.tally.add(outcome)
                        self._show(outcome)
                        advance()
                        if not (self.has_reader or folder):
                            return int(self.tally.failed > 0)
        except HarmonizeError as error:
            if not self.tally.total:
                raise
            say(f"error: {error}")
            return 1
        except KeyboardInterrupt:
            self._note(
                f"Interrupted after {self.tally.total:,} files" + ("; add --resume to go on" if self.out else "")
            )
            return 130
        if self.inputs.is_collection:
            for line in self.tally.lines(time.monotonic() - began):
                self._note(line)
            if folder:
                self._note(f"Wrote {os.path.join(folder.path, ' and '.join(folder.overviews))}")
        return int(self.tally.failed > 0)

    def _show(self, outcome: Outcome) -> None:
        summary = outcome.summary
        if summary.error:
            say(f"error: {summary.file}: {summary.error}")
        if self.has_reader:
            self._print(outcome)
        for path in outcome.kept:
            self._note(kept_warning(path))
        if self.as_json or self.to_stdout:
            return
        if outcome.subject:
            for warning in outcome.subject.analysis.warnings:
                self._note(f"warning: {warning.message} [{warning.code}]")
            self._note(f"Wrote {', '.join(outcome.written or [os.path.join(self.out or '', SUMMARY)])}")
        elif outcome.resumed and not self.inputs.is_collection:
            self._note(f"{summary.file}: already done ({summary.key or summary.status})")

    def _print(self, outcome: Outcome) -> None:
        try:
            if self.as_json or self.to_stdout:
                self.stdout.buffer.writelines([outcome.report] if self.as_json else outcome.files.values())
                self.stdout.buffer.flush()
            elif outcome.subject:
                print_subject(outcome.subject, plain_console(self.stdout))
        except (OSError, SystemExit) as error:
            if not is_closed_pipe(error):
                raise
            self.has_reader = False
            silence(self.stdout)

    def _note(self, message: str) -> None:
        if not self.quiet:
            say(message)
