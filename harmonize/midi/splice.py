"""The user's bytes, with our track in place of any earlier one."""

import struct

from harmonize.midi.container import MidiFile, header_end, is_chunk
from harmonize.midi.tracks import label_tracks

END_OF_TRACK = b"\x00\xff\x2f\x00"


def _chunk(body: bytes) -> bytes:
    return b"MTrk" + struct.pack(">I", len(body)) + body


def splice(midi: MidiFile, track: bytes) -> bytes:
    """A type 1 file that ends with `track`, given as its events. Only the framing of the others is repaired."""
    replaced = label_tracks(midi)
    count = len(midi.tracks) - len(replaced) + 1
    position = header_end(midi.data)
    parts = [b"MThd", struct.pack(">IHH", position - 8, 1, count), midi.data[12:position]]
    for number, chunk in enumerate(midi.tracks):
        if is_chunk(midi.data, position):  # A foreign chunk stays; junk between tracks would stop other readers.
            parts.append(midi.data[position : chunk.start - 8])
        if number not in replaced:
            parts.append(_chunk(midi.data[chunk.start : chunk.end] + (b"" if chunk.terminated else END_OF_TRACK)))
        position = chunk.end + chunk.remnant
    return b"".join([*parts, _chunk(track), midi.data[position:]])
