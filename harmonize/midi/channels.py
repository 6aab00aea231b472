"""What a synthesiser would have set on each channel: drum mode, tuning and program.

A `lane` is a channel on a port: 16 * port + channel.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from harmonize.midi.events import CONTROL, DEVICE_NAME, ESCAPE, PORT, PROGRAM, SYSEX, Events

DRUM_CHANNEL = 9
_BANK, _DATA_ENTRY, _NRPN_LOW, _NRPN_HIGH, _RPN_LOW, _RPN_HIGH = 0, 6, 98, 99, 100, 101
_COARSE_TUNING = (0, 2)
_GM2_DRUM_BANK, _GM2_MELODIC_BANK, _XG_DRUM_BANKS = 120, 121, (126, 127)
# GS numbers its parts 10, 1-9, 11-16.
_GS_CHANNELS = (9, *range(9), *range(10, 16))

_XG_RESET = re.compile(rb"\x43[\x10-\x1f]\x4c\x00\x00[\x7e\x7f]")
_GS_PART_MODE = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_XG_PART_MODE = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)
_MASTER_TRANSPOSE = re.compile(
    rb"(?:\x7f.\x04\x04.|\x41.\x42\x12\x40\x00\x05|\x43[\x10-\x1f]\x4c\x00\x00\x06)([\x28-\x58])", re.DOTALL
)
_DRUM_NAME = re.compile(
    rb"(?<![a-z])(drums?|drum ?(kit|set)|perc|percussions?|kicks?|snares?|hi[- ]?hats?|cymbals?|toms|claps?|shaker"
    rb"|tambourine|congas?|bongos?|schlagzeug|batterie|bater(i|\xed|\xc3\xad)a|batteria)(?![a-z])"
)
_PITCHED_NAME = re.compile(
    rb"steel|melod|tuned|pitched|chrom|mallet|organ|piano|keys|guitar|synth|pad|lead|timpani|vibr|marimba|hang"
    rb"|(?<![a-z])(no|without)(?![a-z])|(&|and|n|\+)[' ]*bass"
)


def place(lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
    """One number that sorts by lane, then by time."""
    return lane.astype(np.int64) << 42 | np.minimum(tick, 2**42 - 1)


def latest(changes: np.ndarray, lane: np.ndarray, tick: np.ndarray, default: np.ndarray | int) -> np.ndarray:
    """The value in force at each (lane, tick), from rows of (lane, tick, value); a later row wins a tie."""
    if not len(changes):
        return np.broadcast_to(default, lane.shape)
    changed = place(changes[:, 0], changes[:, 1])
    order = np.argsort(changed, kind="stable")
    row = np.searchsorted(changed[order], place(lane, tick), side="right") - 1
    return np.where((row >= 0) & (changes[order[row], 0] == lane), changes[order[row], 2], default)


def is_drum_name(name: bytes) -> bool:
    name = name[:200].lower()
    return bool(_DRUM_NAME.search(name)) and not _PITCHED_NAME.search(name)


def track_ports(events: Events) -> np.ndarray:
    ports = np.zeros(len(events.track_end_ticks), np.int32)
    devices: dict[bytes, int] = {}
    for message in events.messages:
        if message.kind == DEVICE_NAME:
            ports[message.track] = devices.setdefault(message.data, len(devices) % 256)
    for message in reversed(events.messages):
        if message.kind == PORT and message.data:
            ports[message.track] = message.data[0]
    return ports


@dataclass
class _Changes:
    drums: list[tuple[int, int, int]] = field(default_factory=list)
    tuning: list[tuple[int, int, int]] = field(default_factory=list)
    transpose: list[tuple[int, int, int]] = field(default_factory=list)
    is_xg: bool = False


class ChannelSettings:
    def __init__(self, events: Events, lane: np.ndarray, ports: np.ndarray) -> None:
        changes = _Changes()
        _read_system_exclusive(events, ports, changes)
        _read_controllers(events, lane, changes)
        self._drums, self._tuning, self._transpose = (
            np.array(rows, np.int64).reshape(-1, 3) for rows in (changes.drums, changes.tuning, changes.transpose)
        )
        chosen = events.kind == PROGRAM
        self._programs = np.column_stack([lane[chosen], events.tick[chosen], events.first[chosen] & 0x7F])

    def is_drum(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        return latest(self._drums, lane, tick, lane % 16 == DRUM_CHANNEL).astype(bool)

    def semitones(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        return latest(self._tuning, lane, tick, 0) + latest(self._transpose, lane // 16, tick, 0)

    def program(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        return latest(self._programs, lane, tick, 0)


def _read_system_exclusive(events: Events, ports: np.ndarray, changes: _Changes) -> None:
    packets: list[tuple[int, int, bytearray]] = []
    for tick, track, kind, data in events.messages:
        if kind == 256 + SYSEX or (kind == 256 + ESCAPE and data.startswith(b"\xf0")):
            packets.append((tick, int(ports[track]), bytearray(data.removeprefix(b"\xf0"))))
        elif kind == 256 + ESCAPE and packets and not packets[-1][2].endswith(b"\xf7"):
            packets[-1][2].extend(data)
    for tick, port, packet in sorted(packets, key=lambda entry: entry[0]):
        if part := _GS_PART_MODE.match(packet):
            changes.drums.append((16 * port + _GS_CHANNELS[part[1][0] & 15], tick, part[2] != b"\0"))
        elif part := _XG_PART_MODE.match(packet):
            changes.drums.append((16 * port + part[1][0], tick, part[2] != b"\0"))
        elif shift := _MASTER_TRANSPOSE.match(packet):
            changes.transpose.append((port, tick, shift[1][0] - 64))
        elif _XG_RESET.match(packet):
            changes.is_xg = True


def _read_controllers(events: Events, lane: np.ndarray, changes: _Changes) -> None:
    controls = np.flatnonzero(events.kind == CONTROL)
    number, value = events.first[controls], events.second[controls]
    wanted = number == _BANK if changes.is_xg else (number == _BANK) & (value >= _GM2_DRUM_BANK)
    if ((number == _RPN_LOW) & (value == _COARSE_TUNING[1])).any():
        wanted |= (number == _DATA_ENTRY) | ((number >= _NRPN_LOW) & (number <= _RPN_HIGH))
    rows = controls[wanted]
    rows = rows[np.argsort(events.tick[rows], kind="stable")]
    selected: dict[tuple[int, int], int] = {}
    drums_by_bank: set[int] = set()
    table = np.column_stack([lane[rows], events.tick[rows], events.first[rows], events.second[rows]])
    for channel, tick, controller, setting in table.tolist():
        if controller == _BANK:
            if setting == _GM2_DRUM_BANK or (changes.is_xg and setting in _XG_DRUM_BANKS):
                drums_by_bank.add(channel)
                changes.drums.append((channel, tick, True))
            elif setting == _GM2_MELODIC_BANK or (channel in drums_by_bank and channel % 16 != DRUM_CHANNEL):
                changes.drums.append((channel, tick, False))
        elif controller in (_NRPN_LOW, _NRPN_HIGH):
            selected.pop((channel, _RPN_LOW), None)
        elif controller != _DATA_ENTRY:
            selected[channel, controller] = setting
        elif (selected.get((channel, _RPN_HIGH), 0), selected.get((channel, _RPN_LOW))) == _COARSE_TUNING:
            changes.tuning.append((channel, tick, setting - 64 if abs(setting - 64) <= 48 else 0))
