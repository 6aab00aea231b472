"""One job's run into an output folder: what is done already, and what becomes of each outcome."""

import json
import os
import zlib
from dataclasses import replace

from harmonize.batch.archives import has_archive_name
from harmonize.batch.folder import File, OutputFolder, Result
from harmonize.batch.inputs import STDIN, Inputs
from harmonize.batch.job import Job, Order, Outcome, short_hash
from harmonize.batch.ledger import PIPED, Entry
from harmonize.batch.outputs import INDEX, State
from harmonize.batch.passes import PASSES, add_to_row, pack, unpack
from harmonize.errors import HarmonizeError
from harmonize.pipeline.sources import Source
from harmonize.reports import FORMATS
from harmonize.reports.report_json import json_line

# The other formats show the input's name, so renaming it outdates them.
_UNTITLED = ("midi", "csv", "lab")


class Recorder:
    def __init__(self, folder: OutputFolder, inputs: Inputs, job: Job) -> None:
        self._folder, self._inputs, self._job = folder, inputs, job
        self._ledger, self._places = folder.ledger, folder.places
        self._offline = {self._places.path_of(name) for name in inputs.missing}
        self._corrections = os.path.realpath(job.plan.chords.path) if job.plan.chords else None
        with folder.explained():
            if "html" in job.formats and inputs.is_collection:
                folder.claim_overview(INDEX)
            self._forget_failed_containers()

    def _forget_failed_containers(self) -> None:
        """A folder or an archive has a row only while it cannot be read."""
        archives = tuple(self._places.path_of(name) + os.sep for name in self._inputs.archives)
        for entry in self._ledger.with_content(None):
            if entry.path and not entry.path.startswith(PIPED) and not entry.outputs:
                path = self._places.absolute(entry.path)
                is_read_again = has_archive_name(path) and (entry.path + os.sep).startswith(archives)
                if is_read_again or (os.path.isdir(path) and os.access(path, os.R_OK)):
                    self._ledger.forget(entry)

    def order(self, source: Source, position: int, resume: bool) -> tuple[Order, Outcome | None]:
        """With `resume`, the earlier outcome too, if it will do."""
        with self._folder.explained():
            entry = self._places.find(source, self._offline)
            if entry.id is None:
                if self._is_offline_container(source, entry):
                    return Order(source, {}), None
                entry.position = position if self._inputs.shard else None
            if source.sha256:
                self._name(entry, source)
            if entry.id is None:
                self._ledger.save(entry)
            order = self._order(source, entry)
            return order, self._finished(order, entry) if resume else None

    def _is_offline_container(self, source: Source, entry: Entry) -> bool:
        is_unread = source.problem is not None and source.problem.code in ("not_found", "unreadable")
        return is_unread and self._ledger.has_inputs_below(entry.path or "")

    def _name(self, entry: Entry, source: Source) -> None:
        wanted = self._inputs.relative(source.name or "").removesuffix(".mid")
        # A script that pipes one song after another has only this name to read them by.
        takes_over = source.name == STDIN and self._folder.force
        if takes_over and (other := self._places.holder_of(wanted, entry)) and (other.path or "").startswith(PIPED):
            self._places.step_aside(other)
        self._places.name(entry, wanted, insists=takes_over or self._inputs.root_is_given)

    def _order(self, source: Source, entry: Entry) -> Order:
        formats, held = set(self._job.formats), entry.outputs if _is_done(entry, source) else {}
        # The report says what the row says, so it follows even when it was not asked for.
        if "json" in entry.outputs and os.path.lexists(self._folder.paths_of(entry, ["json"])["json"]):
            formats.add("json")
        # A page cannot be drawn again from a report, and one without its chords would be a loss.
        if "harmony" not in self._job.settings and "html" in held and entry.summary and entry.summary.chords:
            formats.discard("html")
        adds = _is_done(entry, source) and PASSES - set(self._job.settings)
        return Order(
            source,
            self._folder.paths_of(entry, formats),
            tuple(self._folder.paths_of(entry, formats | set(held)).values()),
            self._ledger.packed_report(entry) if adds else None,
            entry.id,
            self._way_to_index(entry),
        )

    def _way_to_index(self, entry: Entry) -> str | None:
        if INDEX not in self._folder.overviews:
            return None
        return os.path.join(*[os.pardir] * (entry.stem or "").count(os.sep), INDEX)

    def _settings(self, entry: Entry, source: Source) -> dict[str, str]:
        """Of each pass, once this job's are added."""
        return (entry.settings if _is_done(entry, source) else {}) | self._job.settings

    def _recipe(self, format_name: str, entry: Entry, source: Source) -> str:
        if format_name == "json":
            return ""
        shown = self._job.settings
        if FORMATS[format_name].needs_chords:
            shown = {"harmony": shown["harmony"]}
        elif "harmony" in shown:
            shown = self._settings(entry, source)
        title = "" if format_name in _UNTITLED else os.path.basename(source.name or "")
        link = self._way_to_index(entry) if format_name == "html" else None
        return short_hash(source.sha256, sorted(shown.items()), self._job.style, title, link)

    def _finished(self, order: Order, entry: Entry) -> Outcome | None:
        source = order.source
        if not _is_done(entry, source) or self._settings(entry, source) != entry.settings:
            return None
        kept = []
        for key, path in order.paths.items():
            output = entry.outputs.get(key)
            if not output or output.recipe != self._recipe(key, entry, source):
                return None
            state = self._folder.state(output)
            if state is State.CHANGED and not self._folder.force:
                kept += [path] * (not self._holds_the_corrections(path))
            elif state is not State.CURRENT:
                return None
        packed = self._ledger.packed_report(entry)
        if not packed or not entry.summary:
            return None
        report = zlib.decompress(packed)
        # The same file may have been reached by another path this time.
        names = ({"file": source.name}, {"outputs": order.outputs})
        if not all(json.dumps(name)[1:-1].encode() in report for name in names):
            report = json_line(replace(unpack(packed), file=source.name, outputs=order.outputs))
        summary = entry.summary._replace(file=source.name or "")
        if entry.moved:
            files = {"json": File(report, "")} if "json" in order.paths else {}
            try:
                self._folder.store(entry, Result(summary, pack(report), entry.settings, files))
            except HarmonizeError:
                return None
        return Outcome(summary, report, resumed=True, kept=tuple(kept))

    def _holds_the_corrections(self, path: str) -> bool:
        """The file of --chords is an input, even where it is an output too."""
        return self._corrections is not None and os.path.realpath(path) == self._corrections

    def store(self, order: Order, outcome: Outcome) -> Outcome:
        """Write the outcome's files and record it. What comes back is a failure if they could not be written."""
        if order.entry is None:
            return outcome
        with self._folder.explained():
            if outcome.summary.status != "error":
                try:
                    return self._store(order, outcome, self._ledger.entry(order.entry))
                except HarmonizeError as error:
                    outcome = self._job.failure(order.source, error.problem)
            failure = Result(outcome.summary, outcome.packed_report, {}, {})
            return replace(outcome, kept=tuple(self._folder.store_failure(self._ledger.entry(order.entry), failure)))

    def _store(self, order: Order, outcome: Outcome, entry: Entry) -> Outcome:
        source, summary, made = order.source, outcome.summary, outcome.files | {"json": outcome.report}
        if entry.summary and _is_done(entry, source):
            summary = add_to_row(entry.summary, summary, self._job.settings)
        files = {key: File(made[key], self._recipe(key, entry, source)) for key in order.paths}
        result = Result(summary, outcome.packed_report, self._settings(entry, source), files)
        spared = [key for key, path in order.paths.items() if self._holds_the_corrections(path)]
        kept = self._folder.store(entry, result, spared)
        written = [path for key, path in order.paths.items() if key not in spared and path not in kept]
        return replace(outcome, written=tuple(written), kept=tuple(kept))


def _is_done(entry: Entry, source: Source) -> bool:
    """It holds a result for these very bytes."""
    return entry.summary is not None and entry.summary.status != "error" and entry.sha256 == source.sha256
