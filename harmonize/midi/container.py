"""The chunks of a MIDI file: wrappers, the header, and where each track really begins and ends."""

import re
import struct
from dataclasses import dataclass
from functools import cached_property

from harmonize import limits
from harmonize.errors import HarmonizeError, Problem
from harmonize.midi.events import TRACK_NAME, Events, EventScanner, Stop
from harmonize.midi.other_formats import name_other_format

LABEL_TRACK_NAME = b"harmonize"
_APPLE_DOUBLE = b"\x00\x05\x16\x07"
_HEADER_BYTES = 14
_LONGEST_PREFIX = 4096
_CHUNK_NAME = re.compile(rb"[A-Za-z][A-Za-z0-9 _]{3}")
# What is left of an end-of-track event that lost its last bytes.
_CUT_END_OF_TRACK = re.compile(rb"(?:[\x80-\xff]{0,3}[\x00-\x7f](?:\xff\x2f?)?)?")
_END_OF_TRACK_BYTES = 4
_PADDING = b"\0\r\n\x1a "
_ZERO_FILL = 8
_ODDITIES = {
    "wrapper": "the MIDI data sat inside a wrapper (RIFF, MacBinary), which the annotated copy leaves out",
    "track_length": "a track's stated length was wrong",
    "track_count": "the header's track count was wrong; every track present was read",
    "no_end_of_track": "a track had no end-of-track event",
    "early_end_of_track": "events after an end-of-track event were read too",
    "padding": "bytes that are no events followed a track",
    "system_bytes": "a track held real-time or system-common bytes",
    "long_delta": "a five-byte delta time was read as a signed number",
    "second_file": "a second MIDI file follows the first; players ignore it, and so does the analysis",
    "format": "the header's format did not fit the tracks; they were read as sounding together",
}


@dataclass(frozen=True)
class TrackChunk:
    """Offsets of a track's body, which follows an eight-byte chunk header."""

    start: int
    end: int
    terminated: bool
    # Bytes of a cut end-of-track event after `end`.
    remnant: int = 0


@dataclass(frozen=True)
class MidiFile:
    data: bytes  # without any wrapper
    format: int
    division: int
    tracks: list[TrackChunk]
    events: Events
    warnings: list[Problem]

    @cached_property
    def track_names(self) -> dict[int, bytes]:
        return {m.track: m.data for m in reversed(self.events.messages) if m.kind == TRACK_NAME}


def read_midi(data: bytes) -> MidiFile:
    limits.check_size(data)
    content = _unwrap(data)
    if len(content) < _HEADER_BYTES:
        raise HarmonizeError("truncated", "the file is cut short inside its header")
    file_format, stated_count, division = struct.unpack_from(">HHH", content, 8)
    if not (division & 0xFF if division & 0x8000 else division):
        raise HarmonizeError("no_time_base", "the header's division is 0, so the file has no time base")

    scanner = EventScanner(content)
    tracks = _find_tracks(scanner, stated_count)
    if len(content) != len(data):
        scanner.oddities.add("wrapper")
    if len(tracks) != stated_count:
        scanner.oddities.add("track_count")
    if file_format > 2 or (file_format == 0 and len(tracks) > 1):
        scanner.oddities.add("format")
    events = scanner.decode([track.start for track in tracks])
    warnings = [Problem(code, text) for code, text in _ODDITIES.items() if code in scanner.oddities]
    return MidiFile(content, file_format, division, tracks, events, warnings)


def _unwrap(data: bytes) -> bytes:
    if not data:
        raise HarmonizeError("not_midi", "the file is empty (0 bytes)")
    if data.startswith(_APPLE_DOUBLE):
        raise HarmonizeError("not_midi", "not a MIDI file: it is a macOS AppleDouble sidecar")
    if data.startswith(b"MThd"):
        return data
    if data.startswith(b"RIFF") and data[8:12] == b"RMID":
        position = 12
        for _ in range(limits.MAX_CHUNKS):
            size = int.from_bytes(data[position + 4 : position + 8], "little")
            if data[position : position + 4] == b"data" and data[position + 8 : position + 12] == b"MThd":
                content, rest = data[position + 8 : position + 8 + size], data[position + 8 + size :]
                # A size that is too small must not cost any music.
                return (
                    content if content.rstrip(b"\0").endswith(b"\xff\x2f") and b"MTrk" not in rest else content + rest
                )
            position += 8 + size + size % 2
    if other := name_other_format(data):
        raise HarmonizeError("not_midi", other)
    start = data.find(b"MThd\0\0\0", 0, _LONGEST_PREFIX)
    if start >= 0 and not data.startswith(b"PK\x03\x04") and data[257:262] != b"ustar":
        return data[start:]
    looks_like = "it looks like a web page or XML" if data[:256].lstrip().startswith(b"<") else "it has no MThd header"
    raise HarmonizeError("not_midi", f"not a MIDI file: {looks_like}")


def is_chunk(data: bytes, position: int, bound: int | None = None) -> bool:
    """Whether a track, or a foreign chunk that ends by `bound`, begins at `position`."""
    if data.startswith(b"MTrk", position):
        return True
    length = int.from_bytes(data[position + 4 : position + 8], "big")
    return bool(_CHUNK_NAME.match(data, position)) and position + 8 + length <= (bound or len(data))


def header_end(data: bytes) -> int:
    stated = 8 + int.from_bytes(data[4:8], "big")
    return stated if stated > _HEADER_BYTES and is_chunk(data, stated) else _HEADER_BYTES


def _find_tracks(scanner: EventScanner, stated_count: int) -> list[TrackChunk]:
    data, position = scanner.data, header_end(scanner.data)
    tracks: list[TrackChunk] = []
    chunks, lacks_tracks = 0, data.count(b"MTrk") < stated_count
    while position < len(data):
        chunks += 1
        limits.check(chunks, limits.MAX_CHUNKS, "chunks")
        if data.startswith(b"MTrk", position):
            tracks.append(_scan_track(scanner, position + 8, len(tracks) + 1, len(tracks) + 1 >= stated_count))
            position = tracks[-1].end + tracks[-1].remnant
            continue
        if data.startswith(b"MThd", position) and b"MTrk" in data[position:]:
            scanner.oddities.add("second_file")
            break
        if is_chunk(data, position):
            following = position + 8 + int.from_bytes(data[position + 4 : position + 8], "big")
        else:
            scanner.oddities.add("padding")
            following = data.find(b"MTrk", position)
            following = len(data) if following < 0 else following
        skipped = data[position:following]
        if len(tracks) < stated_count:
            if following == len(data) and b"MTrk".startswith(skipped):
                raise _cut_short(len(tracks) + 1)
            is_junk = not is_chunk(data, position) and len(skipped.strip(_PADDING)) > _HEADER_BYTES
            like_a_track = b"\xff\x2f\x00" in skipped and not skipped.startswith(b"XF")
            if (is_junk or like_a_track) and lacks_tracks:
                raise HarmonizeError("corrupt", f"the header of track {len(tracks) + 1} is damaged; its music is lost")
        position = following
    if not tracks:
        raise HarmonizeError("no_tracks", "the file has a header but no tracks")
    return tracks


def _scan_track(scanner: EventScanner, start: int, number: int, is_last: bool) -> TrackChunk:
    data = scanner.data
    if start > len(data):
        raise _cut_short(number)
    stated_end = start + int.from_bytes(data[start - 4 : start], "big")
    trusted = stated_end == len(data) or is_chunk(data, stated_end)
    next_track = data.find(b"MTrk", start)
    bound = stated_end if trusted else len(data) if next_track < 0 else next_track
    end, stop = scanner.scan(start, bound)
    if stop is not Stop.END_OF_TRACK and stated_end < bound and not data[stated_end:bound].strip(_PADDING):
        # A track with no end-of-track event, then a line ending or padding.
        scanner.forget_from(start)
        bound = stated_end
        end, stop = scanner.scan(start, bound)

    if stop is Stop.END_OF_TRACK:
        inside = min(stated_end, bound, next_track if next_track >= end else bound)
        end = _scan_after_end(scanner, end, inside)
        if end < stated_end == inside and not is_chunk(data, end, inside):
            scanner.oddities.add("padding")
            end = stated_end
        if end != stated_end:
            scanner.oddities.add("track_length")
        return TrackChunk(start, end, terminated=True)

    missing = stated_end - len(data) if bound == len(data) else 0
    if missing > _END_OF_TRACK_BYTES or (missing > 0 and not is_last):
        raise _cut_short(number)
    if data.endswith(bytes(_ZERO_FILL), start, bound):
        raise HarmonizeError("corrupt", f"track {number} ends in zeros, as an unfinished download does; music is lost")
    if not _CUT_END_OF_TRACK.fullmatch(data, end, bound):
        if bound == len(data) and stop is Stop.INSIDE_EVENT:
            raise _cut_short(number)
        raise HarmonizeError("corrupt", f"track {number} is damaged at byte {end}; the music after it is lost")
    if not trusted and stated_end - bound > _END_OF_TRACK_BYTES:
        raise HarmonizeError("corrupt", f"track {number} lacks its last {stated_end - bound} bytes; music is lost")
    scanner.oddities.add("no_end_of_track")
    return TrackChunk(start, end, terminated=False, remnant=bound - end)


def _scan_after_end(scanner: EventScanner, end: int, bound: int) -> int:
    """Where the track really ends, when an end-of-track event came too early."""
    while end < bound and not is_chunk(scanner.data, end, bound):
        further, stop = scanner.scan(end, bound)
        if stop not in (Stop.END_OF_TRACK, Stop.BOUND):
            scanner.forget_from(end)
            break
        scanner.oddities.add("early_end_of_track")
        end = further
    return end


def _cut_short(track: int) -> HarmonizeError:
    return HarmonizeError("truncated", f"the file is cut short (truncated) in track {track}; the rest is lost")
