"""A MIDI file as a Song."""

import numpy as np

from harmonize import limits
from harmonize.errors import HarmonizeError, Problem
from harmonize.midi.channels import DRUM_CHANNEL, ChannelSettings, is_drum_name, track_ports
from harmonize.midi.conductor import read_key_signatures, read_timeline
from harmonize.midi.container import MidiFile, read_midi
from harmonize.midi.durations import HANGING, pair_notes, stop_notes, sustain
from harmonize.midi.events import NOTE_OFF, NOTE_ON
from harmonize.midi.tracks import TrackChoice, label_tracks
from harmonize.music.song import LOWEST_PIANO_KEY, NOTE, Song, make_notes
from harmonize.music.timeline import Timeline


def load_song(data: bytes) -> Song:
    return read_song(read_midi(data))


def read_song(midi: MidiFile, choice: TrackChoice | None = None) -> Song:
    events, warnings = midi.events, list(midi.warnings)
    timeline = read_timeline(midi.division, events.messages, warnings)
    signatures = read_key_signatures(events.messages, warnings)
    ports = track_ports(events)
    lane = 16 * ports[events.track] + events.channel
    settings = ChannelSettings(events, lane, ports)

    ours = label_tracks(midi)
    is_on = (events.kind == NOTE_ON) & (events.second > 0)
    is_note = ((events.kind == NOTE_ON) | (events.kind == NOTE_OFF)) & ~np.isin(events.track, ours)
    if impossible := np.count_nonzero(is_note & is_on & (events.first > 127)):
        warnings.append(Problem("bad_pitch", f"{impossible} notes numbered above 127 were dropped"))
    is_note &= events.first <= 127
    part = events.track.astype(np.int32) * 16 + events.channel
    parts = np.flatnonzero(np.bincount(part[is_note & is_on]))
    if midi.format == 2 and (count := len(set(parts // 16))) > 1:
        raise HarmonizeError(
            "several_sequences", f"a type 2 file with {count} separate sequences; save each as a file of its own"
        )
    rows = np.flatnonzero(is_note & np.isin(part, _wanted_parts(midi, parts, choice or TrackChoice(), warnings)))
    if not is_on[rows].any():
        return Song(np.empty(0, NOTE), timeline, signatures, warnings)

    # Checked here as well as at the end, so that a refusal does not wait for the pairing.
    _check_length(timeline, events.tick.max(initial=0, where=is_note & is_on & (events.channel != DRUM_CHANNEL)))
    ons, end = pair_notes(lane[rows] * 128 + events.first[rows], events.tick[rows], is_on[rows])
    ons = rows[ons]
    pitched = ~settings.is_drum(lane[ons], events.tick[ons])
    pitch = events.first[ons] + settings.semitones(lane[ons], events.tick[ons])
    pitched &= (pitch >= 0) & (pitch <= 127)
    switches = pitched & _is_keyswitch(events.first[ons], events.second[ons], pitched)
    if switches.any():
        warnings.append(Problem("keyswitches", f"{switches.sum()} keyswitch notes were left out"))
    ons, end, pitch = (column[pitched & ~switches] for column in (ons, end, pitch))

    start, quarter = events.tick[ons], timeline.ticks_per_beat
    if np.count_nonzero(end == start) > 0.9 * len(start):  # Some programs write every note as a bare trigger.
        end[end == start] = HANGING
    last_tick = np.delete(events.track_end_ticks, ours).max()
    end, hanging = stop_notes(events, lane, lane[ons], start, end, quarter, last_tick)
    if hanging:
        warnings.append(Problem("hanging_notes", f"{hanging} notes had no note-off"))
    release, stuck = sustain(events, lane, lane[ons], start, end, quarter)
    if stuck:
        warnings.append(Problem("stuck_pedal", "the sustain pedal stayed down; notes were held only until the next"))
    _check_length(timeline, release.max(initial=0))
    notes = make_notes(start, end, pitch, part[ons], settings.program(lane[ons], start), release, events.second[ons])
    return Song(notes, timeline, signatures, warnings)


def _check_length(timeline: Timeline, last_tick: int) -> None:
    limits.check(float(timeline.seconds(last_tick)) / 3600, limits.MAX_HOURS, "hours")
    limits.check(float(timeline.quarters(last_tick)), limits.MAX_QUARTERS, "quarter notes")


def _wanted_parts(midi: MidiFile, parts: np.ndarray, choice: TrackChoice, warnings: list[Problem]) -> list[int]:
    chosen = choice.select(midi, parts.tolist())
    if choice.only:
        return chosen
    tracks = np.bincount(parts // 16)
    wanted = []
    for part in chosen:
        track, name = part // 16, midi.track_names.get(part // 16, b"")
        # The first track's name is often the title of the piece.
        may_be_title = track == 0 and len(name.split()) > 1 and len(parts) == 1
        if part % 16 != DRUM_CHANNEL and tracks[track] == 1 and not may_be_title and is_drum_name(name):
            warnings.append(Problem("drums_by_name", f"track {track + 1} was taken for drums because of its name"))
        else:
            wanted.append(part)
    return wanted


def _is_keyswitch(key: np.ndarray, velocity: np.ndarray, pitched: np.ndarray) -> np.ndarray:
    """Sample-library switches: below the piano's keys, or inaudibly soft at either end of them."""
    suspect = (key < LOWEST_PIANO_KEY) | ((velocity <= 2) & ((key < 36) | (key > 96)))
    audible = pitched & ~suspect
    if not audible.any():
        return np.zeros_like(suspect)
    return suspect & ((key < LOWEST_PIANO_KEY) | (velocity[audible].mean() > 8))
