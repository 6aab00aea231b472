"""The events of a track, as arrays.

`EventScanner` only finds where events lie. Almost all are channel messages with two data bytes, and a
regular expression steps over whole runs of those. In such a run each event has exactly three bytes below
128 (the end of its delta time and its data), which lets NumPy cut the run up afterwards.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from harmonize import limits
from harmonize.errors import HarmonizeError

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, BEND = 0x80, 0x90, 0xB0, 0xC0, 0xE0
SYSEX, ESCAPE, META = 0xF0, 0xF7, 0xFF
TRACK_NAME, DEVICE_NAME, PORT, END_OF_TRACK, TEMPO, METER, KEY_SIGNATURE = 0x03, 0x09, 0x21, 0x2F, 0x51, 0x58, 0x59

_DELTA = rb"[\x80-\xff]{0,3}+[\x00-\x7f]"
_RUN = re.compile(rb"(?:%s[\x80-\xbf\xe0-\xef]?+[\x00-\x7f][\x00-\x7f]){1,20000}+" % _DELTA)
_HIGH_BYTES = bytes(range(128, 256))
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_LONGEST_NUMBER = 5
# Stands for the running status after a run, which is some two-byte message.
_TWO_BYTE_STATUS = NOTE_ON


class Stop(Enum):
    END_OF_TRACK = auto()
    BOUND = auto()
    INSIDE_EVENT = auto()
    UNREADABLE = auto()


class Message(NamedTuple):
    """A meta event (`kind` is its type) or a system-exclusive packet (`kind` is 256 plus its status)."""

    tick: int
    track: int
    kind: int
    data: bytes


@dataclass(frozen=True)
class Events:
    """Channel events in file order, and the other messages."""

    tick: np.ndarray
    track: np.ndarray
    kind: np.ndarray
    channel: np.ndarray
    first: np.ndarray
    second: np.ndarray
    messages: list[Message]
    track_end_ticks: np.ndarray


class EventScanner:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.oddities: set[str] = set()
        self._runs: list[tuple[int, int]] = []
        self._singles: list[tuple[int, int]] = []  # the event's first byte, and the last of its delta time
        self._messages: list[tuple[int, int, bytes]] = []
        self._events = 0

    def scan(self, position: int, bound: int) -> tuple[int, Stop]:
        """Take in events up to an end-of-track or `bound`; returns where the last whole one ends."""
        data, running = self.data, 0
        while position < bound:
            if running and running & 0xE0 != PROGRAM and (run := _RUN.match(data, position, bound)):
                self._runs.append(run.span())
                self._events += len(run[0].translate(None, _HIGH_BYTES)) // 3
                limits.check(self._events, limits.MAX_EVENTS, "events")
                position, running = run.end(), _TWO_BYTE_STATUS
                continue
            try:
                at, _ = self._number(position)
                status = data[at]
                if status < 0x80 and not running:
                    return position, Stop.UNREADABLE
                kind = None
                if status < SYSEX:
                    running = status if status >= 0x80 else running
                    end = at + (status >= 0x80) + (1 if running & 0xE0 == PROGRAM else 2)
                elif status in (META, SYSEX, ESCAPE):
                    kind = data[at + 1] if status == META else 256 + status
                    payload, length = self._number(at + 1 + (status == META))
                    end = payload + length
                else:
                    self.oddities.add("system_bytes")
                    end = at + 1 + _SYSTEM_DATA_BYTES.get(status, 0)
            except IndexError:
                return position, Stop.INSIDE_EVENT
            except OverflowError:
                return position, Stop.UNREADABLE
            if end > bound:
                return position, Stop.INSIDE_EVENT
            self._singles.append((position, at - 1))
            if len(self._singles) > limits.MAX_IRREGULAR_EVENTS:
                limits.check(len(self._singles), limits.MAX_IRREGULAR_EVENTS, "meta, system and one-byte events")
            if kind is not None:
                self._messages.append((position, kind, data[payload:end]))
                if kind == END_OF_TRACK:
                    return end, Stop.END_OF_TRACK
            position = end
        return position, Stop.BOUND

    def forget_from(self, position: int) -> None:
        for found in (self._runs, self._singles, self._messages):
            while found and found[-1][0] >= position:
                found.pop()

    def _number(self, position: int) -> tuple[int, int]:
        value = 0
        for at in range(position, position + _LONGEST_NUMBER):
            byte = self.data[at]
            value = value << 7 | byte & 0x7F
            if byte < 0x80:
                return at + 1, value
        raise OverflowError

    def decode(self, track_starts: list[int]) -> Events:
        """Everything scanned so far, given the offset at which each track's events begin."""
        raw = np.frombuffer(self.data + b"\0\0\0", np.uint8)
        start, mark = self._locate(raw)
        lead = raw[1:][mark]
        explicit = lead >= 0x80
        is_channel = lead < SYSEX
        status = lead[np.maximum.accumulate(np.arange(len(lead), dtype=np.int32) * (explicit & is_channel))]
        first_data = mark + explicit
        first, second = raw[1:][first_data], raw[2:][first_data]
        sounding = is_channel & (status & 0xF0 == NOTE_ON) & (second > 0)
        limits.check(int(np.count_nonzero(sounding)), limits.MAX_NOTES, "notes")

        edges = np.append(np.searchsorted(start, track_starts), len(start))
        elapsed = np.concatenate([[0], np.cumsum(self._deltas(raw, start, mark))])
        counts = np.diff(edges)
        tick = np.maximum(elapsed[1:] - np.repeat(elapsed[edges[:-1]], counts), 0)
        track = np.repeat(np.arange(len(counts), dtype=np.int16), counts)

        rows = np.searchsorted(start, [message[0] for message in self._messages])
        places = zip(tick[rows].tolist(), track[rows].tolist(), self._messages, strict=True)
        status = status[is_channel]
        return Events(
            tick=tick[is_channel],
            track=track[is_channel],
            kind=status & 0xF0,
            channel=status & 0x0F,
            first=first[is_channel],
            second=second[is_channel],
            messages=[Message(time, number, kind, data) for time, number, (_, kind, data) in places],
            track_end_ticks=np.diff(elapsed[edges]),
        )

    def _locate(self, raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For every event, in file order: its first byte, and the last byte of its delta time."""
        runs = np.array(self._runs, np.int64).reshape(-1, 2)
        lengths = np.diff(runs.ravel(), prepend=0, append=len(raw))
        in_run = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
        low = np.flatnonzero(in_run & (raw < 0x80)).reshape(-1, 3)
        mark = low[:, 0].astype(np.int32)
        start = np.roll(low[:, 2], 1).astype(np.int32) + 1
        start[np.searchsorted(mark, runs[:, 0])] = runs[:, 0]
        singles = np.array(self._singles, np.int32).reshape(-1, 2)
        slots = np.searchsorted(mark, singles[:, 1])
        return np.insert(start, slots, singles[:, 0]), np.insert(mark, slots, singles[:, 1])

    def _deltas(self, raw: np.ndarray, start: np.ndarray, mark: np.ndarray) -> np.ndarray:
        delta = raw[mark].astype(np.int64)
        longer = np.flatnonzero(mark > start)
        for back in range(1, _LONGEST_NUMBER):
            longer = longer[mark[longer] - back >= start[longer]]
            delta[longer] |= (raw[mark[longer] - back] & 0x7F).astype(np.int64) << 7 * back
        if len(longer):  # Five bytes: a writer that let a signed 32-bit delta go negative.
            self.oddities.add("long_delta")
            if (delta[longer] >= 2**35 - 2**31).any() or (delta[longer] < 2**32).all():
                delta[longer] = delta[longer].astype(np.int32)
            else:
                raise HarmonizeError("corrupt", "a delta time does not fit in 32 bits")
        return delta
