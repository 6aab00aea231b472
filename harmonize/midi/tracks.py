"""Which tracks and channels are read."""

import re
from dataclasses import dataclass

from harmonize.errors import HarmonizeError
from harmonize.midi.container import LABEL_TRACK_NAME, MidiFile

# A sequencer-specific event with the non-commercial manufacturer id, which tells our track from a namesake.
LABEL_TRACK_MARK = b"\x7dharmonize"
_SEQUENCER_SPECIFIC = 0x7F
_LYRIC, _MARKER = 0x05, 0x06
_NUMBER = re.compile(r"(ch)?([0-9]{1,5})")


def label_tracks(midi: MidiFile) -> list[int]:
    """Tracks that an earlier annotation added. A user's own music under the same name is not one."""
    named = [track for track, name in midi.track_names.items() if name == LABEL_TRACK_NAME]
    marked = {
        m.track for m in midi.events.messages if named and m.kind == _SEQUENCER_SPECIFIC and m.data == LABEL_TRACK_MARK
    }
    labelled = {m.track for m in midi.events.messages if named and m.kind in (_LYRIC, _MARKER)}
    return [track for track in named if track in marked or (track in labelled and track not in midi.events.track)]


def _name(midi: MidiFile, track: int) -> str:
    return midi.track_names.get(track, b"").decode(errors="replace").strip("\0 \t\r\n")


@dataclass(frozen=True)
class TrackChoice:
    """Track numbers from 1, track names, or `chN` for a channel. Commas separate them, except within a track's name."""

    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()

    def select(self, midi: MidiFile, parts: list[int]) -> list[int]:
        """The chosen among `parts`, each of which is 16 * track + channel."""
        only = {part for term in _terms(self.only, midi) for part in _matches(term, midi, parts)}
        skip = {part for term in _terms(self.skip, midi) for part in _matches(term, midi, parts)}
        return [part for part in parts if (not self.only or part in only) and part not in skip]

    def named_channels(self, midi: MidiFile) -> list[int]:
        """Channels asked for as such, from 0. Whoever asks for one means its notes, so it is never taken for drums."""
        numbers = (_NUMBER.fullmatch(term.strip().casefold()) for term in _terms(self.only, midi))
        return [int(number[2]) - 1 for number in numbers if number and number[1]]


def _comparable(name: str) -> tuple[str, ...]:
    return tuple(piece.strip().casefold() for piece in name.split(",") if piece.strip())


def _terms(lists: tuple[str, ...], midi: MidiFile) -> list[str]:
    """The lists cut at their commas, with the longest runs that spell a track's name left whole."""
    pieces = [piece.strip() for text in lists for piece in text.split(",") if piece.strip()]
    names = {_comparable(_name(midi, track)) for track in midi.track_names} if pieces else set()
    terms = []
    while pieces:
        runs = (size for size in range(len(pieces), 1, -1) if _comparable(",".join(pieces[:size])) in names)
        size = next(runs, 1)
        terms.append(", ".join(pieces[:size]))
        del pieces[:size]
    return terms


def _matches(term: str, midi: MidiFile, parts: list[int]) -> list[int]:
    wanted = term.strip().casefold()
    if number := _NUMBER.fullmatch(wanted):
        found = [part for part in parts if (part % 16 if number[1] else part // 16) + 1 == int(number[2])]
    else:
        found = [part for part in parts if _comparable(_name(midi, part // 16)) == _comparable(term)]
    if not found:
        listed = ", ".join(f"{p // 16 + 1} {_name(midi, p // 16)[:40]!r} (ch{p % 16 + 1})" for p in parts[:64])
        raise HarmonizeError(
            "no_such_track", f"no track with notes matches {term!r}; the tracks are {listed or 'none'}"
        )
    return found
