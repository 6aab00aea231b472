"""The text with which a file names itself and its places."""

from harmonize.midi.container import MidiFile
from harmonize.midi.tracks import label_tracks

_MARKER = 0x06


def _text(data: bytes) -> str:
    return " ".join(data.replace(b"\0", b" ").decode(errors="replace").split())


def read_markers(midi: MidiFile) -> list[tuple[int, str]]:
    """(tick, text) in time order, without the chords that an earlier annotation left as markers."""
    found = [message for message in midi.events.messages if message.kind == _MARKER]
    ours = label_tracks(midi) if found else ()
    return sorted(((m.tick, _text(m.data)) for m in found if m.track not in ours), key=lambda marker: marker[0])


def sequence_name(midi: MidiFile) -> str:
    """The first track's name, unless that track is one part among others and so is named for its instrument."""
    is_part = len(midi.tracks) > 1 and len(midi.events.track) > 0 and midi.events.track[0] == 0
    return "" if is_part else _text(midi.track_names.get(0, b""))
