"""What a synthesiser would have set on each channel: its kind of voice, tuning, level, bend and MPE zone."""

from collections import defaultdict
from enum import Enum, IntEnum, auto

import numpy as np

from harmonize.midi.events import BEND, CONTROL, DEVICE_NAME, PORT, PROGRAM, Events
from harmonize.midi.lanes import NEVER, Moments, latest, moments_of
from harmonize.midi.system_exclusive import Parameter, Setting, read_settings

DRUM_CHANNEL = 9
RESET_CONTROLLERS = 121
_BANK, _DATA_ENTRY, _VOLUME, _EXPRESSION, _BANK_LOW, _DATA_ENTRY_LOW = 0, 6, 7, 11, 32, 38
_NRPN_LOW, _NRPN_HIGH, _RPN_LOW, _RPN_HIGH = 98, 99, 100, 101
_RPN_BEND_RANGE, _RPN_COARSE_TUNING, _RPN_MPE_ZONE = 0, 2, 6
_GM2_DRUM_BANK, _GM2_MELODIC_BANK = 120, 121
_XG_MEGAVOICE_BANK, _XG_EFFECTS_BANK, _XG_DRUM_BANKS = 8, 64, (126, 127)
_LOWER_MASTER, _UPPER_MASTER = 0, 15
_BEND_CENTRE = 8192
_BEND_RANGE_CENTS, _MEMBER_BEND_RANGE_CENTS = 200, 4800
# MegaVoices have program numbers of their own: guitars from 0, basses from 16, and strings, which have no noises.
_MEGA_BASSES, _MEGA_OTHERS, _MEGA_STRINGS = 16, 32, (48, 49)
_LOWEST_MEGA_NOISE = 96
_GM_GUITAR, _GM_BASS = 25, 33
_RESETS = (Parameter.GM_RESET, Parameter.GS_RESET, Parameter.XG_RESET)


class Voice(IntEnum):
    PITCHED = 0
    DRUMS = 1
    EFFECTS = 2
    MEGAVOICE = 3


class _State(Enum):
    VOICE = auto()
    TUNING = auto()
    PART_TRANSPOSE = auto()
    MASTER_TRANSPOSE = auto()
    VOLUME = auto()
    BEND_RANGE = auto()
    MASTER = auto()


def _default_voice(lane: int) -> Voice:
    return Voice.DRUMS if lane % 16 == DRUM_CHANNEL else Voice.PITCHED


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


class ChannelSettings:
    """Answers for arrays of lanes and ticks. Each table has rows of (lane, tick, value)."""

    def __init__(self, events: Events, lane: np.ndarray, ports: np.ndarray) -> None:
        self._events, self._lane = events, lane
        self._controls = np.flatnonzero(events.kind == CONTROL)
        self._numbers = events.first[self._controls]
        chosen = np.flatnonzero(events.kind == PROGRAM)
        self._programs = self._table(chosen, events.first[chosen] & 0x7F)
        synthesiser = _Synthesiser()
        synthesiser.play(list(read_settings(events, ports)), self._setup_controllers())
        self._tables = {state: np.array(synthesiser.log[state], np.int64).reshape(-1, 3) for state in _State}
        self._resets = np.array(synthesiser.resets, np.int64).reshape(-1, 3)

    def voice(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        return latest(self._tables[_State.VOICE], lane, tick, (lane % 16 == DRUM_CHANNEL).astype(np.int64))

    def master(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        """The lane whose pedals and program apply: the master of an MPE zone, or else the lane itself."""
        return latest(self._tables[_State.MASTER], lane, tick, lane)

    def semitones(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        shifts = (_State.TUNING, _State.PART_TRANSPOSE, _State.MASTER_TRANSPOSE)
        tuning, part, whole = (latest(self._tables[state], lane, tick, 0) for state in shifts)
        return tuning + part + whole

    def program(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        return latest(self._programs, lane, tick, 0)

    def mutes(self) -> np.ndarray:
        """A table that is 1 from where volume or expression is 0, and 0 from where neither is. Often empty."""
        volume, expression = (self._controls[self._numbers == number] for number in (_VOLUME, _EXPRESSION))
        values, by_message = self._events.second, self._tables[_State.VOLUME]
        if values[volume].all() and values[expression].all() and by_message[:, 2].all():
            return np.empty((0, 3), np.int64)
        expression = self._controls[(self._numbers == _EXPRESSION) | (self._numbers == RESET_CONTROLLERS)]
        is_reset = self._events.first[expression] == RESET_CONTROLLERS
        volumes = np.concatenate([by_message, self._table(volume, values[volume])])
        expressions = np.concatenate([self._resets, self._table(expression, values[expression] | is_reset)])
        lane, tick = moments_of(volumes, expressions)
        muted = (latest(volumes, lane, tick, 1) == 0) | (latest(expressions, lane, tick, 1) == 0)
        return np.column_stack([lane, tick, muted])

    def bends(self) -> np.ndarray:
        """A table in cents, in order, with a row at tick 0 for each lane in it. Often empty."""
        events = self._events
        is_bend = events.kind == BEND
        if not is_bend.any():
            return np.empty((0, 3), np.int64)
        is_bend[self._controls[self._numbers == RESET_CONTROLLERS]] = True
        rows = np.flatnonzero(is_bend)
        wheel = (events.second[rows].astype(np.int64) << 7 | events.first[rows]) - _BEND_CENTRE
        wheels = self._table(rows, np.where(events.kind[rows] == BEND, wheel, 0))
        wheels = np.concatenate([self._resets * [1, 1, 0], wheels])
        ranges, zones = self._tables[_State.BEND_RANGE], self._tables[_State.MASTER]

        def cents(lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
            return latest(wheels, lane, tick, 0) * latest(ranges, lane, tick, _BEND_RANGE_CENTS) // _BEND_CENTRE

        members = {(member, master) for member, _, master in zones.tolist() if member != master}
        inherited = [wheels[wheels[:, 0] == master] * [0, 1, 0] + [member, 0, 0] for member, master in members]
        lane, tick = moments_of(wheels, ranges, *inherited)
        firsts = np.flatnonzero(np.diff(lane, prepend=-1))
        firsts = firsts[tick[firsts] > 0]
        lane, tick = np.insert(lane, firsts, lane[firsts]), np.insert(tick, firsts, 0)
        total = cents(lane, tick)
        if members:
            master = self.master(lane, tick)
            total += np.where(master == lane, 0, cents(master, tick))
        return np.column_stack([lane, tick, total])

    def _table(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.column_stack([self._lane[rows], self._events.tick[rows], values])

    def _setup_controllers(self) -> list[list[int]]:
        """(tick, lane, controller, value) of bank selects and parameter numbers, in the order they take effect."""
        events, numbers = self._events, self._numbers
        wanted = numbers == _BANK
        if (numbers == _RPN_LOW).any():
            wanted |= (numbers == _DATA_ENTRY) | (numbers == _DATA_ENTRY_LOW) | (numbers == RESET_CONTROLLERS)
            wanted |= (numbers >= _NRPN_LOW) & (numbers <= _RPN_HIGH)
        rows = self._controls[wanted]
        lane, tick = self._lane[rows], events.tick[rows]
        is_bank = events.first[rows] == _BANK
        if events.second[rows[is_bank]].any():
            # A bank waits for the next program change. Where none follows, its author still meant it.
            chosen = Moments.of(self._programs[:, 0], self._programs[:, 1] + 1).after(lane, tick)
            tick = np.where(is_bank & (chosen != NEVER), chosen - 1, tick)
        table = np.column_stack([tick, lane, events.first[rows], events.second[rows]])
        return table[np.argsort(tick, kind="stable")].tolist()


def megavoice_noises(key: np.ndarray, program: np.ndarray) -> np.ndarray:
    """Which notes of MegaVoices are strums, fret noises and breaths."""
    return (key >= _LOWEST_MEGA_NOISE) & ~np.isin(program, _MEGA_STRINGS)


def megavoice_programs(program: np.ndarray) -> np.ndarray:
    """As General MIDI numbers them."""
    return np.where(program < _MEGA_BASSES, _GM_GUITAR, np.where(program < _MEGA_OTHERS, _GM_BASS, program))


class _Synthesiser:
    """Takes in the few messages that set channels up, one by one, and logs what they change."""

    def __init__(self) -> None:
        self.log: dict[_State, list[tuple[int, int, int]]] = defaultdict(list)
        self.resets: list[tuple[int, int, int]] = []
        self._now: dict[int, dict[tuple[_State, int], int]] = defaultdict(dict)  # by port
        self._selected: dict[int, dict[int, int]] = defaultdict(dict)
        self._voiced_by_bank: set[int] = set()
        self._is_xg: dict[int, bool] = {}
        self._tick = 0

    def play(self, settings: list[Setting], controllers: list[list[int]]) -> None:
        # A file that resets for XG anywhere is written for XG on every port, until a GS reset says otherwise.
        self._written_for_xg = any(setting.parameter is Parameter.XG_RESET for setting in settings)
        # Tracks have no order within a tick, and a reset is meant to come first.
        waiting = settings[::-1]
        for tick, lane, number, value in controllers:
            while waiting and waiting[-1].tick <= tick:
                self._apply(waiting.pop())
            self._tick = tick
            self._control(lane, number, value)
        while waiting:
            self._apply(waiting.pop())

    def _set(self, state: _State, lane: int, value: int) -> None:
        self._now[lane // 16][state, lane] = value
        self.log[state].append((lane, self._tick, value))

    def _get(self, state: _State, lane: int) -> int:
        return self._now[lane // 16].get((state, lane), self._default(state, lane))

    @staticmethod
    def _default(state: _State, lane: int) -> int:
        if state is _State.VOICE:
            return _default_voice(lane)
        return lane if state is _State.MASTER else _BEND_RANGE_CENTS if state is _State.BEND_RANGE else 0

    def _apply(self, setting: Setting) -> None:
        self._tick, port, parameter, channel, value = setting
        lane, shift = 16 * port + channel, value - 64
        if parameter in _RESETS:
            self._reset(port)
            if parameter is not Parameter.GM_RESET:
                self._is_xg[port] = parameter is Parameter.XG_RESET
        elif parameter is Parameter.RHYTHM_PART:
            self._set(_State.VOICE, lane, Voice.DRUMS if value else Voice.PITCHED)
        elif parameter is Parameter.PART_VOLUME:
            self.log[_State.VOLUME].append((lane, self._tick, value))
        elif abs(shift) > 24:
            return
        elif parameter is Parameter.PART_TRANSPOSE:
            self._set(_State.PART_TRANSPOSE, lane, shift)
        elif parameter is Parameter.BEND_RANGE:
            self._set(_State.BEND_RANGE, lane, 100 * shift)
        elif shift != self._get(_State.MASTER_TRANSPOSE, lane):
            for each in range(lane, lane + 16):
                self._set(_State.MASTER_TRANSPOSE, each, shift)

    def _reset(self, port: int) -> None:
        for state, lane in self._now.pop(port, {}):
            self.log[state].append((lane, self._tick, self._default(state, lane)))
        lanes = range(16 * port, 16 * port + 16)
        self._voiced_by_bank.difference_update(lanes)
        for lane in lanes:
            self._selected.pop(lane, None)
        restored = [(lane, self._tick, 1) for lane in lanes]
        self.resets += restored
        self.log[_State.VOLUME] += restored

    def _control(self, lane: int, number: int, value: int) -> None:
        selected = self._selected[lane]
        if number == _BANK:
            self._select_bank(lane, value)
        elif number in (_NRPN_LOW, _NRPN_HIGH, RESET_CONTROLLERS):
            selected.clear()
        elif number in (_RPN_LOW, _RPN_HIGH):
            selected[number] = value
        elif not selected.get(_RPN_HIGH):
            self._enter(lane, selected.get(_RPN_LOW), number, value)

    def _select_bank(self, lane: int, bank: int) -> None:
        is_xg = self._is_xg.get(lane // 16, self._written_for_xg)
        if bank == _GM2_DRUM_BANK or (is_xg and bank in _XG_DRUM_BANKS):
            voice = Voice.DRUMS
        elif is_xg and bank == _XG_EFFECTS_BANK:
            voice = Voice.EFFECTS
        elif is_xg and bank == _XG_MEGAVOICE_BANK:
            voice = Voice.MEGAVOICE
        elif bank == _GM2_MELODIC_BANK:
            voice = Voice.PITCHED
        elif lane in self._voiced_by_bank:
            # Sequencers send bank 0 to every channel, the drums' too.
            voice = _default_voice(lane)
        else:
            return
        self._voiced_by_bank.add(lane)
        if bank == _GM2_MELODIC_BANK:
            self._voiced_by_bank.remove(lane)
        self._set(_State.VOICE, lane, voice)

    def _enter(self, lane: int, parameter: int | None, number: int, value: int) -> None:
        if parameter == _RPN_BEND_RANGE:
            cents = (
                100 * value if number == _DATA_ENTRY else self._get(_State.BEND_RANGE, lane) // 100 * 100 + value % 100
            )
            master = self._get(_State.MASTER, lane)
            for each in [lane] if master == lane else self._members(master):
                self._set(_State.BEND_RANGE, each, cents)
        elif number != _DATA_ENTRY:
            return
        elif parameter == _RPN_COARSE_TUNING:
            self._set(_State.TUNING, lane, value - 64 if abs(value - 64) <= 48 else 0)
        elif parameter == _RPN_MPE_ZONE and lane % 16 in (_LOWER_MASTER, _UPPER_MASTER):
            self._lay_out_zone(lane, min(value, 15))

    def _members(self, master: int) -> list[int]:
        lanes = range(master // 16 * 16, master // 16 * 16 + 16)
        return [lane for lane in lanes if lane != master and self._get(_State.MASTER, lane) == master]

    def _lay_out_zone(self, master: int, size: int) -> None:
        """The newer zone takes channels from the other, and a zone that loses its master is gone."""
        step = 1 if master % 16 == _LOWER_MASTER else -1
        members = [master + step * place for place in range(1, size + 1)]
        released = self._members(master) + (self._members(members[-1]) if size == 15 else [])
        for lane in [*released, *([master] if size else [])]:
            self._set(_State.MASTER, lane, lane)
            self._set(_State.VOICE, lane, _default_voice(lane))
            self._set(_State.BEND_RANGE, lane, _BEND_RANGE_CENTS)
        for lane in members:
            self._set(_State.MASTER, lane, master)
            self._set(_State.VOICE, lane, Voice.PITCHED)
            self._set(_State.BEND_RANGE, lane, _MEMBER_BEND_RANGE_CENTS)
