"""The Python API."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from harmonize.errors import HarmonizeError, as_problem
from harmonize.pipeline.devices import AUTOMATIC
from harmonize.pipeline.isolation import isolating_faults
from harmonize.pipeline.networks import Networks
from harmonize.pipeline.plan import TrackList, make_plan
from harmonize.pipeline.sources import Source, in_chunks, read_source
from harmonize.pipeline.stages import failed, run_stages
from harmonize.results import Analysis

Input = str | os.PathLike[str] | bytes


class Analyzer:
    """Loads the models once. The arguments mean what the options of `harmonize analyze` mean."""

    def __init__(
        self,
        device: str | None = None,
        *,
        weights: str | os.PathLike[str] | None = None,
        only: str | None = None,
        key: str | None = None,
        tracks: TrackList = None,
        skip_tracks: TrackList = None,
        batch_size: int | None = None,
    ) -> None:
        self._plan = make_plan(weights, only, key, tracks, skip_tracks)
        self._networks = Networks(self._plan, None if device is None else str(device), batch_size)

    def analyze(self, source: Input) -> Analysis:
        """Analyse a path or the bytes of a MIDI file. Raises HarmonizeError if it cannot be read."""
        result = next(self.analyze_many([source]))
        if result.error:
            raise HarmonizeError(result.error.code, result.error.message)
        return result

    def analyze_many(self, sources: Iterable[Input]) -> Iterator[Analysis]:
        """Results in order, made a few files at a time. A bad file is a result with the status `error`."""
        if isinstance(sources, str | bytes | os.PathLike):
            raise TypeError("analyze_many takes an iterable of files; use analyze for one")
        chunks = in_chunks(map(read_source, sources), lambda source: len(source.data))
        return (result for chunk in chunks for result in self._analyze_together(chunk))

    def _analyze_together(self, chunk: list[Source]) -> list[Analysis]:
        return isolating_faults(
            lambda sources: (work.analysis for work in run_stages(sources, self._plan, self._networks.score)),
            chunk,
            lambda source, error: failed(source, as_problem(error), self._plan),
        )


def analyze(source: Input, **options: Any) -> Analysis:
    """Analyse one file; `options` are those of Analyzer, which is the faster way to do many."""
    if options.get("device") in AUTOMATIC:  # One file is done before a GPU would have started.
        options["device"] = "cpu"
    return Analyzer(**options).analyze(source)
