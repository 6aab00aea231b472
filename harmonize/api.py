"""The Python API."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from harmonize.errors import HarmonizeError
from harmonize.pipeline.networks import Networks
from harmonize.pipeline.plan import TrackList, make_plan
from harmonize.pipeline.sources import in_chunks, read_source
from harmonize.pipeline.stages import run_stages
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
        return (work.analysis for chunk in chunks for work in run_stages(chunk, self._plan, self._networks.score))


def analyze(source: Input, **options: Any) -> Analysis:
    """Analyse one file; `options` are those of Analyzer, which is the faster way to do many."""
    return Analyzer(**options).analyze(source)
