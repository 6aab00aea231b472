"""MIDI files for tests, built byte by byte so that they can be as wrong as a test needs."""

import io
import struct
from pathlib import Path

import mido

ROOT = Path(__file__).parents[1]
QUIRKS = ROOT / "tests" / "data" / "quirks"
CLEAN = QUIRKS / "clean.mid"
EXAMPLE = ROOT / "examples" / "evening-walk.mid"
END = b"\x00\xff\x2f\x00"


def number(value):
    digits = [value & 0x7F]
    while value := value >> 7:
        digits.append(value & 0x7F | 0x80)
    return bytes(reversed(digits))


def meta(kind, data):
    return bytes([0xFF, kind]) + number(len(data)) + data


def sysex(text):
    data = bytes.fromhex(text + "f7")
    return b"\xf0" + number(len(data)) + data


def meter(numerator, denominator):
    return meta(0x58, bytes([numerator, denominator.bit_length() - 1, 24, 8]))


def control(controller, value, channel=0):
    return bytes([0xB0 + channel, controller, value])


def note_events(notes, channel=0, velocity=80):
    """From (start, end, pitch); an end of None leaves the note hanging."""
    offs = [(end, bytes([0x80 + channel, pitch, 0])) for _, end, pitch in notes if end is not None]
    return offs + [(start, bytes([0x90 + channel, pitch, velocity])) for start, _, pitch in notes]


def body(events):
    """From (tick, bytes), without the end-of-track."""
    now, parts = 0, []
    for tick, event in sorted(events, key=lambda entry: entry[0]):
        parts.append(number(tick - now) + event)
        now = tick
    return b"".join(parts)


def chunk(content, name=b"MTrk", length_error=0):
    return name + struct.pack(">I", len(content) + length_error) + content


def header(count, division=480, file_format=1):
    return chunk(struct.pack(">HHH", file_format, count, division), b"MThd")


def midi_file(*tracks, division=480, file_format=1):
    return header(len(tracks), division, file_format) + b"".join(chunk(body(events) + END) for events in tracks)


def block_chords(chords, length=1920, start=0):
    return [(start + n * length, start + (n + 1) * length, pitch) for n, chord in enumerate(chords) for pitch in chord]


def with_mido(data):
    return mido.MidiFile(file=io.BytesIO(data))


def timed_events(data):
    """Each track as mido reads it: (tick, bytes), without the end-of-track."""
    tracks = []
    for track in with_mido(data).tracks:
        now, events = 0, []
        for message in track:
            now += message.time
            if message.type != "end_of_track":
                events.append((now, bytes(message.bytes())))
        tracks.append(events)
    return tracks


def notes_of(song, end="end"):
    return sorted(zip(*(song.notes[name].tolist() for name in ("start", end, "pitch")), strict=True))
