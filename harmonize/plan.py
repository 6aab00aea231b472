"""Everything that decides what an analysis says: the checkpoints and the user's options. No torch."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from harmonize import checkpoints
from harmonize.authorship.classifier import Classifier
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.checkpoints import KINDS, Checkpoint
from harmonize.errors import HarmonizeError
from harmonize.harmony.settings import Decoding, HarmonySettings
from harmonize.midi.tracks import TrackChoice
from harmonize.theory.key import Key
from harmonize.version import __version__

TrackList = str | int | Iterable[str | int] | None


@dataclass(frozen=True)
class Plan:
    checkpoints: dict[str, Checkpoint]
    harmony: tuple[HarmonySettings, Decoding] | None
    authorship: tuple[AuthorshipSettings, Classifier] | None
    key: Key | None
    tracks: TrackChoice

    @property
    def key_index(self) -> int | None:
        return self.key.index if self.key else None

    @property
    def versions(self) -> dict[str, str | None]:
        ids = {kind: self.checkpoints[kind].id if kind in self.checkpoints else None for kind in KINDS}
        return {"harmonize": __version__, **ids}


def make_plan(
    weights: str | os.PathLike[str] | None = None,
    only: str | None = None,
    key: str | None = None,
    tracks: TrackList = None,
    skip_tracks: TrackList = None,
) -> Plan:
    if only not in (None, *KINDS):
        raise HarmonizeError("bad_option", f"only must be harmony or authorship, not {only!r}")
    try:
        forced = None if key is None else Key.parse(key)
    except ValueError as error:
        raise HarmonizeError("bad_option", str(error)) from None
    choice = TrackChoice(_terms(tracks), _terms(skip_tracks))
    source = checkpoints.resolve_source(weights)
    loaded = {kind: checkpoints.load(source, kind) for kind in KINDS if only in (None, kind)}
    harmony = authorship = None
    if found := loaded.get("harmony"):
        with found.interpreted():
            harmony = HarmonySettings(**found.config["model"]), Decoding.load(found.config, found.tensors)
    if found := loaded.get("authorship"):
        with found.interpreted():
            authorship = AuthorshipSettings(**found.config["model"]), Classifier.load(found.config, found.tensors)
    return Plan(loaded, harmony, authorship, forced, choice)


def _terms(tracks: TrackList) -> tuple[str, ...]:
    if tracks is None:
        return ()
    listed = str(tracks).split(",") if isinstance(tracks, str | int) else tracks
    if not (terms := tuple(text for term in listed if (text := str(term).strip()))) and tracks not in ([], ()):
        raise HarmonizeError("bad_option", "a list of tracks is empty")
    return terms
