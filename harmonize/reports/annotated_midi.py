"""The input with one more track, which holds the chords."""

from collections.abc import Iterator
from functools import lru_cache

import mido
import numpy as np
from mido.midifiles.meta import encode_variable_int

from harmonize.midi.channels import DRUM_CHANNEL, track_ports
from harmonize.midi.container import LABEL_TRACK_NAME
from harmonize.midi.events import NOTE_ON
from harmonize.midi.splice import END_OF_TRACK, splice
from harmonize.midi.tracks import LABEL_TRACK_MARK, label_tracks
from harmonize.reports import Style
from harmonize.reports.subject import Subject
from harmonize.theory.naming import NamedChord
from harmonize.theory.pitch import note_name, pitch_class

_EIGHTH = 0.5
_LONGEST_DELTA = 2**28 - 1
_BASS_OCTAVE, _CHORD_FLOOR, _VELOCITY = 36, 55, 72
# Yamaha XF: chord types by our symbol's suffix, and note letters in the order of their codes from 1.
_XF_CHORD = (0x43, 0x7B, 0x01)
_XF_TYPES = {
    "": 0,
    "maj7": 2,
    "aug": 7,
    "m": 8,
    "m7": 10,
    "m7b5": 11,
    "dim": 17,
    "dim7": 18,
    "7": 19,
    "7(no5)": 19,
    "7b5": 21,
    "sus4": 32,
    "sus2": 33,
}
_XF_LETTERS, _XF_NATURAL, _XF_NONE = "CDEFGAB", 3, 127


def label_text(named: NamedChord, style: Style) -> str:
    symbol, roman = str(named.symbol), named.numeral.plain  # Lyric conventions reserve square brackets.
    if not style.slash:
        symbol, roman = symbol.replace("/", " on "), roman.replace("/o", "h").replace("/", " of ")
    return {"symbol": symbol, "roman": roman}.get(style.label, f"{symbol} ({roman})")


def _xf_note(note: int) -> int:
    name = note_name(note)
    return (_XF_NATURAL + name.count("#") - name.count("b")) << 4 | _XF_LETTERS.index(name[0]) + 1


@lru_cache(maxsize=16384)
def _encode(embed: str, named: NamedChord, style: Style) -> bytes:
    if embed == "xf":
        symbol = named.symbol
        bass = _xf_note(symbol.bass) if symbol.has_slash else _XF_NONE
        data = (*_XF_CHORD, _xf_note(symbol.root), _XF_TYPES[symbol.suffix], bass, _XF_NONE)
        return bytes(mido.MetaMessage("sequencer_specific", data=data).bytes())
    text = label_text(named, style)
    message = (
        mido.MetaMessage("lyrics", text=f"{text} ") if embed == "lyrics" else mido.MetaMessage("marker", text=text)
    )
    return bytes(message.bytes())


def _label_ticks(subject: Subject) -> list[int]:
    """Notation programs show a label only on a note-on: the nearest, if one is within an eighth note."""
    onsets, quarters = subject.song.notes["start"], subject.song.timeline.quarters
    starts = np.array([chord.start for chord in subject.chords])
    after = np.searchsorted(onsets, starts)
    choices = onsets.take(np.stack([after, after - 1]), mode="clip")
    distance = np.abs(quarters(choices) - quarters(starts))
    nearest = np.where(distance.min(0) <= _EIGHTH, np.choose(distance.argmin(0), choices), starts)
    # Two labels on one tick would hide each other, so the further one keeps its own time.
    shared, moved = nearest[1:] <= nearest[:-1], np.abs(nearest - starts)
    loses = np.append(shared & (moved[:-1] > moved[1:]), False) | np.append(False, shared & (moved[:-1] <= moved[1:]))
    return np.where(loses, starts, nearest).tolist()


def _block_chords(subject: Subject) -> Iterator[tuple[int, bytes]]:
    events = subject.midi.events
    theirs = ~np.isin(events.track, label_tracks(subject.midi))
    playing = {DRUM_CHANNEL, *np.unique(events.channel[theirs & (events.kind == NOTE_ON)]).tolist()}
    touched = set(np.unique(events.channel[theirs]).tolist())
    channel = min(set(range(16)) - playing, key=lambda free: (free in touched, free), default=None)
    if channel is None:  # Every channel plays: move to a port of our own.
        port = min(set(range(256)) - set(track_ports(events)[np.unique(events.track[theirs])].tolist()), default=255)
        channel = 0
        yield 0, bytes(mido.MetaMessage("midi_port", port=port).bytes())
    for chord in subject.chords:
        for kind, tick in (("note_on", chord.start), ("note_off", chord.end)):
            for pitch in _voicing(chord.named):
                yield tick, bytes(mido.Message(kind, channel=channel, note=pitch, velocity=_VELOCITY).bytes())


def _voicing(named: NamedChord) -> list[int]:
    upper = sorted(_CHORD_FLOOR + (pitch_class(tone) - _CHORD_FLOOR) % 12 for tone in named.symbol.tones)
    return [_BASS_OCTAVE + named.chord.bass, *upper]


def render(subject: Subject) -> bytes:
    style = subject.style
    events = [
        (0, bytes(mido.MetaMessage("track_name", name=LABEL_TRACK_NAME.decode()).bytes())),
        (0, bytes(mido.MetaMessage("sequencer_specific", data=LABEL_TRACK_MARK).bytes())),
    ]
    on_notes = _label_ticks(subject)
    for embed in style.embed:
        if embed == "notes":
            events += _block_chords(subject)
        else:
            ticks = [chord.start for chord in subject.chords] if embed == "markers" else on_notes
            events += [
                (tick, _encode(embed, chord.named, style)) for tick, chord in zip(ticks, subject.chords, strict=True)
            ]
    track, now = bytearray(), 0
    for tick, event in sorted(events, key=lambda entry: entry[0]):
        while tick - now > _LONGEST_DELTA:  # An empty text event bridges what one delta time cannot.
            track += bytes([*encode_variable_int(_LONGEST_DELTA), *mido.MetaMessage("text").bytes()])
            now += _LONGEST_DELTA
        track += bytes(encode_variable_int(tick - now)) + event
        now = tick
    return splice(subject.midi, bytes(track) + END_OF_TRACK)
