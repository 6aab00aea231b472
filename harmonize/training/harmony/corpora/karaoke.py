"""The chord events that karaoke files carry, many of them in Italian notation."""

from harmonize.midi.container import MidiFile
from harmonize.midi.events import Message
from harmonize.theory.chord import Chord
from harmonize.training.harmony.corpora.dialects import read_in_dialect

_SYSEX = b"\x00\x20\x24\x00\x01"
# The first two keep the accidental of `C #5` and `C5#` away from the root.
_DIALECT = (
    (r" ([b#]5)", r"(\1)"),
    (r"(?<!\d)(5|9|11|13)([b#])(?!\d)", r"(\2\1)"),
    (r"^%|(?s:[\n\x00\xf7].*)|th\b|th(?=_)|\s", ""),
    (r"_", "/"),
    (r"7(\+|M)", "maj7"),
    (r"7dim", "dim7"),
    (r"(?<=Maj)/|(?<=m)/(?=7)|(?<=min)/(?=7)", ""),
    (r"sus2/4", "sus24"),
    (r"(?<=[A-Gb#])7/4", "7sus4"),
    (r"(?<=[A-Gb#])s?4", "sus4"),
)


def read_chord_events(midi: MidiFile, stream: str) -> list[Chord | None]:
    """`stream` is `sysex`, `%` for texts that start so, or `TYPE:TRACK` for a track's meta events of one type."""
    return [read_chord(message.data) for message in chord_messages(midi, stream)]


def chord_messages(midi: MidiFile, stream: str) -> list[Message]:
    if prefix := {"sysex": _SYSEX, "%": b"%"}.get(stream):
        messages = [message for message in midi.events.messages if message.data.startswith(prefix)]
    else:
        messages = [message for message in midi.events.messages if f"{message.kind}:{message.track}" == stream]
    return sorted(messages, key=lambda message: message.tick)


def read_chord(data: bytes) -> Chord | None:
    return read_in_dialect(data.removeprefix(_SYSEX).decode("latin-1"), _DIALECT)
