"""The system-exclusive messages of General MIDI, Roland GS and Yamaha XG that change which notes sound."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from harmonize.midi.events import ESCAPE, SYSEX, Events


class Parameter(Enum):
    GM_RESET = auto()
    GS_RESET = auto()
    XG_RESET = auto()
    MASTER_TRANSPOSE = auto()
    RHYTHM_PART = auto()
    PART_TRANSPOSE = auto()
    PART_VOLUME = auto()
    BEND_RANGE = auto()


class Setting(NamedTuple):
    tick: int
    port: int
    parameter: Parameter
    channel: int
    value: int


# GS numbers its parts 10, 1-9, 11-16.
_GS_CHANNELS = (9, *range(9), *range(10, 16))
# By address: the parameter, and the channel of its part.
_GS_ADDRESSES = {
    (0x40, 0x00, 0x7F): (Parameter.GS_RESET, 0),
    (0x00, 0x00, 0x7F): (Parameter.GS_RESET, 0),  # the SC-88's "system mode set"
    (0x40, 0x00, 0x05): (Parameter.MASTER_TRANSPOSE, 0),
} | {
    (0x40, block + part, offset): (parameter, channel)
    for part, channel in enumerate(_GS_CHANNELS)
    for block, offset, parameter in [
        (0x10, 0x15, Parameter.RHYTHM_PART),
        (0x10, 0x16, Parameter.PART_TRANSPOSE),
        (0x10, 0x19, Parameter.PART_VOLUME),
        (0x20, 0x10, Parameter.BEND_RANGE),
    ]
}
_XG_ADDRESSES = {
    (0x00, 0x00, 0x7E): (Parameter.XG_RESET, 0),
    (0x00, 0x00, 0x7F): (Parameter.XG_RESET, 0),
    (0x00, 0x00, 0x06): (Parameter.MASTER_TRANSPOSE, 0),
} | {
    (0x08, channel, offset): (parameter, channel)
    for channel in range(16)
    for offset, parameter in [
        (0x07, Parameter.RHYTHM_PART),
        (0x08, Parameter.PART_TRANSPOSE),
        (0x0B, Parameter.PART_VOLUME),
        (0x23, Parameter.BEND_RANGE),
    ]
}
# Each gives an address, and the values from that address on. A GS message and an XG bulk dump end in a checksum.
_WRITES = [
    (re.compile(rb"\x41.\x42\x12(...)(.{1,128}?)[^\xf7]?\xf7?\Z", re.DOTALL), _GS_ADDRESSES),
    (re.compile(rb"\x43[\x10-\x1f]\x4c(...)([^\xf7])", re.DOTALL), _XG_ADDRESSES),
    (re.compile(rb"\x43[\x00-\x0f]\x4c..(...)(.{1,128}?)[^\xf7]\xf7?\Z", re.DOTALL), _XG_ADDRESSES),
]
_GM_RESET = re.compile(rb"\x7e.\x09[\x01\x03]", re.DOTALL)
_MASTER_COARSE_TUNING = re.compile(rb"\x7f.\x04\x04.(.)", re.DOTALL)


def read_settings(events: Events, ports: np.ndarray) -> Iterator[Setting]:
    """In time order."""
    for tick, port, packet in _packets(events, ports):
        if _GM_RESET.match(packet):
            yield Setting(tick, port, Parameter.GM_RESET, 0, 0)
        elif shift := _MASTER_COARSE_TUNING.match(packet):
            yield Setting(tick, port, Parameter.MASTER_TRANSPOSE, 0, shift[1][0])
        for pattern, addresses in _WRITES:
            if write := pattern.match(packet):
                high, middle, first = write[1]
                for low, value in enumerate(write[2], first):
                    if known := addresses.get((high, middle, low)):
                        yield Setting(tick, port, *known, value)


def _packets(events: Events, ports: np.ndarray) -> list[tuple[int, int, bytearray]]:
    packets: list[tuple[int, int, bytearray]] = []
    for tick, track, kind, data in events.messages:
        if kind == 256 + SYSEX or (kind == 256 + ESCAPE and data.startswith(b"\xf0")):
            packets.append((tick, int(ports[track]), bytearray(data.removeprefix(b"\xf0"))))
        elif kind == 256 + ESCAPE and packets and not packets[-1][2].endswith(b"\xf7"):
            packets[-1][2].extend(data)
    return sorted(packets, key=lambda entry: entry[0])
