"""The input with one more track, which holds the chords."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import mido
import numpy as np
from mido.midifiles.meta import encode_variable_int

from harmonize.findings import ChordSpan
from harmonize.midi.channels import DRUM_CHANNEL, track_ports
from harmonize.midi.container import LABEL_TRACK_NAME
from harmonize.midi.events import NOTE_ON
from harmonize.midi.splice import END_OF_TRACK, splice
from harmonize.midi.tracks import LABEL_TRACK_MARK, label_tracks
from harmonize.reports import Style
from harmonize.reports.labels import key_name, label_lines, simplified_chords
from harmonize.reports.subject import Subject
from harmonize.reports.xf import xf_chord
from harmonize.theory.kinds import EXTENSIONS
from harmonize.theory.naming import NamedChord
from harmonize.theory.pitch import pitch_class

_EIGHTH = 0.5
_LONGEST_DELTA = 2**28 - 1
_BASS_OCTAVE, _CHORD_FLOOR, _VELOCITY = 36, 55, 72


def label_text(named: NamedChord, style: Style, names_key: bool = False) -> str:
    name, *numeral = label_lines(named, style.label)  # Lyric conventions reserve RomanText's square brackets.
    if not style.slash:
        name = name.replace("6/9", "69").replace("/o", "h").replace("/", " of " if style.label == "roman" else " on ")
        numeral = [text.replace("/o", "h").replace("/", " of ") for text in numeral]
    return f"{key_name(named.key)}: " * names_key + name + "".join(f" ({text})" for text in numeral)


@lru_cache(maxsize=16384)
def _encode(embed: str, named: NamedChord, style: Style, names_key: bool) -> bytes:
    if embed == "xf":
        return bytes(mido.MetaMessage("sequencer_specific", data=xf_chord(named.symbol)).bytes())
    text = label_text(named, style, names_key)
    message = (
        mido.MetaMessage("lyrics", text=f"{text} ") if embed == "lyrics" else mido.MetaMessage("marker", text=text)
    )
    return bytes(message.bytes())


def _label_ticks(subject: Subject, chords: tuple[ChordSpan, ...]) -> list[int]:
    """Notation programs show a label only on a note-on: the nearest, if one is within an eighth note."""
    onsets, quarters = subject.song.notes["start"], subject.song.timeline.quarters
    starts = np.array([chord.start for chord in chords])
    after = np.searchsorted(onsets, starts)
    choices = onsets.take(np.stack([after, after - 1]), mode="clip")
    distance = np.abs(quarters(choices) - quarters(starts))
    nearest = np.where(distance.min(0) <= _EIGHTH, np.choose(distance.argmin(0), choices), starts)
    # Two labels on one tick would hide each other, so the further one keeps its own time.
    shared, moved = nearest[1:] <= nearest[:-1], np.abs(nearest - starts)
    loses = np.append(shared & (moved[:-1] > moved[1:]), False) | np.append(False, shared & (moved[:-1] <= moved[1:]))
    return np.where(loses, starts, nearest).tolist()


def _block_chords(subject: Subject, chords: tuple[ChordSpan, ...]) -> Iterator[tuple[int, bytes]]:
    events = subject.midi.events
    theirs = ~np.isin(events.track, label_tracks(subject.midi))
    playing = {DRUM_CHANNEL, *np.unique(events.channel[theirs & (events.kind == NOTE_ON)]).tolist()}
    touched = set(np.unique(events.channel[theirs]).tolist())
    channel = min(set(range(16)) - playing, key=lambda free: (free in touched, free), default=None)
    if channel is None:  # Every channel plays: move to a port of our own.
        port = min(set(range(256)) - set(track_ports(events)[np.unique(events.track[theirs])].tolist()), default=255)
        channel = 0
        yield 0, bytes(mido.MetaMessage("midi_port", port=port).bytes())
    for chord in chords:
        for kind, tick in (("note_on", chord.start), ("note_off", chord.end)):
            for pitch in _voicing(chord.named):
                yield tick, bytes(mido.Message(kind, channel=channel, note=pitch, velocity=_VELOCITY).bytes())


def _voicing(named: NamedChord) -> list[int]:
    """Ninths and above lie over the rest, which they would otherwise make a cluster of."""
    symbol = named.symbol
    high = {pitch_class(symbol.root + EXTENSIONS[name]) for name in symbol.extensions if name[-1] in "913"}
    classes = {pitch_class(tone) for tone in symbol.tones}
    upper = sorted(_CHORD_FLOOR + (tone - _CHORD_FLOOR) % 12 + 12 * (tone in high) for tone in classes)
    return [_BASS_OCTAVE + named.chord.bass, *upper]


def render(subject: Subject) -> bytes:
    style = subject.style
    events = [
        (0, bytes(mido.MetaMessage("track_name", name=LABEL_TRACK_NAME.decode()).bytes())),
        (0, bytes(mido.MetaMessage("sequencer_specific", data=LABEL_TRACK_MARK).bytes())),
    ]
    chords = simplified_chords(subject.chords, style.simplify)
    on_notes = _label_ticks(subject, chords)
    # A numeral means nothing without its key. Bare symbols stay bare, for programs that read them as chords.
    keys = [None, *(chord.named.key for chord in chords)]
    name_key = [style.label != "symbol" and key != before for before, key in pairwise(keys)]
    for embed in style.embed:
        if embed == "notes":
            events += _block_chords(subject, chords)
        else:
            ticks = [chord.start for chord in chords] if embed == "markers" else on_notes
            events += [
                (tick, _encode(embed, chord.named, style, names_key))
                for tick, chord, names_key in zip(ticks, chords, name_key, strict=True)
            ]
    track, now = bytearray(), 0
    for tick, event in sorted(events, key=lambda entry: entry[0]):
        while tick - now > _LONGEST_DELTA:  # An empty text event bridges what one delta time cannot.
            track += bytes([*encode_variable_int(_LONGEST_DELTA), *mido.MetaMessage("text").bytes()])
            now += _LONGEST_DELTA
        track += bytes(encode_variable_int(tick - now)) + event
        now = tick
    return splice(subject.midi, bytes(track) + END_OF_TRACK)
