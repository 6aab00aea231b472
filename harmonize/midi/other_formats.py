"""Music files that people bring in place of a Standard MIDI File, and what to do about each."""

import re

_HEAD_BYTES = 4096
_ZIP = b"PK\x03\x04"
_MIDI_2 = "export it as a Standard MIDI File (MIDI 1.0, .mid)"
_MUSICXML = "a MusicXML score, not a MIDI file; open it in a notation program and export it as MIDI (.mid)"
_MUSESCORE = "a MuseScore score, not a MIDI file; in MuseScore, choose File > Export and the MIDI format (.mid)"


def name_other_format(data: bytes) -> str | None:
    """The line that refuses the file, if it is in a known format."""
    if data.startswith(b"SMF2CLIP"):
        return f"a MIDI 2.0 clip, which harmonize does not read; {_MIDI_2}"
    if data.startswith(b"SMF2"):
        return f"a MIDI 2.0 container, which harmonize does not read; {_MIDI_2}"
    if data.startswith(_ZIP):
        # The archive's members are named at its end.
        names = data[:_HEAD_BYTES] + data[-16 * _HEAD_BYTES :]
        if b".mscx" in names:
            return _MUSESCORE
        is_book = b"application/epub" in names
        return _MUSICXML if b"META-INF/container.xml" in names and not is_book else None
    text = data[:_HEAD_BYTES].replace(b"\0", b"")  # UTF-16 is common in MusicXML
    if b"<museScore" in text:
        return _MUSESCORE
    return _MUSICXML if re.search(rb"(<|DOCTYPE )score-(partwise|timewise)", text) else None
