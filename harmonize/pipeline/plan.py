"""Everything that decides what an analysis says: the checkpoints and the user's options. No torch."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from harmonize.corrections.reading import read_corrections
from harmonize.corrections.table import Table
from harmonize.errors import HarmonizeError
from harmonize.midi.tracks import TrackChoice
from harmonize.pipeline.tasks import TASKS
from harmonize.store import checkpoints
from harmonize.store.checkpoints import Checkpoint
from harmonize.task import Hints, Task
from harmonize.theory.key import Key
from harmonize.version import __version__

TrackList = str | int | Iterable[str | int] | None


@dataclass(frozen=True)
class Plan:
    checkpoints: dict[str, Checkpoint]
    tasks: dict[str, Task]
    key: Key | None
    tracks: TrackChoice
    chords: Table | None = None

    @property
    def versions(self) -> dict[str, str | None]:
        ids = {kind: self.checkpoints[kind].id if kind in self.checkpoints else None for kind in TASKS}
        return {"harmonize": __version__, **ids}


def make_plan(
    weights: str | os.PathLike[str] | None = None,
    only: str | None = None,
    key: str | None = None,
    tracks: TrackList = None,
    skip_tracks: TrackList = None,
    chords: str | None = None,
) -> Plan:
    if only not in (None, *(task.runs_with for task in TASKS.values())):
        raise HarmonizeError("bad_option", f"only must be harmony or authorship, not {only!r}")
    try:
        forced = None if key is None else Key.parse(key)
    except ValueError as error:
        raise HarmonizeError("bad_option", str(error)) from None
    choice = TrackChoice(_terms(tracks), _terms(skip_tracks))
    if chords is not None and only == "authorship":
        raise HarmonizeError("bad_option", "--chords has no use with --only authorship")
    corrections = None if chords is None else read_corrections(chords)
    source = checkpoints.resolve_source(weights)
    loaded, tasks = {}, {}
    for kind, task in TASKS.items():
        if only in (None, task.runs_with):
            loaded[kind] = checkpoints.load(source, kind, task.source_may_lack)
            with loaded[kind].interpreted():
                tasks[kind] = task.load(loaded[kind], Hints(forced))
    return Plan(loaded, tasks, forced, choice, corrections)


def _terms(tracks: TrackList) -> tuple[str, ...]:
    if tracks is None:
        return ()
    listed = str(tracks).split(",") if isinstance(tracks, str | int) else tracks
    if not (terms := tuple(text for term in listed if (text := str(term).strip()))) and tracks not in ([], ()):
        raise HarmonizeError("bad_option", "a list of tracks is empty")
    return terms
