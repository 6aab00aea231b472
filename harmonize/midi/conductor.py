"""Tempos, meters and key signatures from a file's meta events."""

from harmonize.errors import Problem
from harmonize.midi.events import KEY_SIGNATURE, METER, TEMPO, Message
from harmonize.music.timeline import Timeline


def read_timeline(division: int, messages: list[Message], warnings: list[Problem]) -> Timeline:
    tempos, meters, impossible = [], [], set()
    for tick, _, kind, data in messages:
        if kind == TEMPO:
            if len(data) >= 3 and any(data[:3]):
                tempos.append((tick, int.from_bytes(data[:3], "big")))
            else:
                impossible.add("tempo")
        elif kind == METER:
            if len(data) >= 2 and data[0] and data[1] <= 6:
                meters.append((tick, data[0], 2 ** data[1]))
            else:
                impossible.add("meter")
    warnings += [Problem(f"bad_{what}", f"an impossible {what} was ignored") for what in sorted(impossible)]
    return Timeline(division, tempos, meters)


def read_key_signatures(messages: list[Message], warnings: list[Problem]) -> list[tuple[int, int]]:
    """(tick, sharps) in time order; flats are negative."""
    found = [(m.tick, int.from_bytes(m.data[:1], "big", signed=True)) for m in messages if m.kind == KEY_SIGNATURE]
    possible = {tick: sharps for tick, sharps in found if abs(sharps) <= 7}
    if any(abs(sharps) > 7 for _, sharps in found):
        warnings.append(Problem("bad_key_signature", "an impossible key signature was ignored"))
    return sorted(possible.items())
