"""A MIDI file as a Song."""

import numpy as np

from harmonize import limits
from harmonize.errors import HarmonizeError, Problem
from harmonize.midi.bends import follow_bends
from harmonize.midi.channels import (
    DRUM_CHANNEL,
    ChannelSettings,
    Voice,
    megavoice_noises,
    megavoice_programs,
    track_ports,
)
from harmonize.midi.conductor import read_key_signatures, read_timeline
from harmonize.midi.container import MidiFile, read_midi
from harmonize.midi.drums import doubled_drum_lanes, is_drum_name
from harmonize.midi.durations import HANGING, pair_notes, sostenuto, stop_notes, sustain, trim_to_heard
from harmonize.midi.events import NOTE_OFF, NOTE_ON, Events
from harmonize.midi.tracks import TrackChoice, label_tracks
from harmonize.music.song import LOWEST_PIANO_KEY, NOTE, Song, make_notes
from harmonize.music.timeline import Timeline

# A note on its way to a Song. `master` is the lane whose pedals hold it, and `row` its note-on among the events.
_PLAYED = np.dtype([*NOTE.descr, ("lane", "i4"), ("master", "i4"), ("row", "i4")])


def load_song(data: bytes) -> Song:
    return read_song(read_midi(data))


def read_song(midi: MidiFile, choice: TrackChoice | None = None) -> Song:
    events, warnings, choice = midi.events, list(midi.warnings), choice or TrackChoice()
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
    rows = np.flatnonzero(is_note & np.isin(part, _wanted_parts(midi, parts, choice, warnings)))
    if not is_on[rows].any():
        return Song(np.empty(0, NOTE), timeline, signatures, warnings)

    # Checked here as well as at the end, so that a refusal does not wait for the pairing.
    _check_length(timeline, events.tick.max(initial=0, where=is_note & is_on & (events.channel != DRUM_CHANNEL)))
    ons, end = pair_notes(lane[rows] * 128 + events.first[rows], events.tick[rows], is_on[rows])
    ons = rows[ons]
    notes = np.empty(len(ons), _PLAYED)
    notes["lane"], notes["start"], notes["end"], notes["part"] = lane[ons], events.tick[ons], end, part[ons]
    notes["pitch"], notes["velocity"] = events.first[ons], events.second[ons]
    notes["row"], named = ons, choice.named_channels(midi)
    for doubled in doubled_drum_lanes(events, lane, is_on, settings, timeline.ticks_per_beat):
        if doubled % 16 not in named and doubled in notes["lane"]:
            warnings.append(Problem("doubled_drums", "channel 16 repeats the drum part, and was taken for drums"))
            notes = notes.compress(notes["lane"] != doubled)
    notes = _pitched(notes, settings, named, warnings)
    _hold(notes, events, lane, timeline.ticks_per_beat, np.delete(events.track_end_ticks, ours).max(), warnings)
    notes = _audible(notes, settings, timeline.ticks_per_beat, warnings)
    _check_length(timeline, notes["release"].max(initial=0))
    notes = follow_bends(notes, settings.bends(), timeline.seconds)
    columns = (notes[name] for name in ("start", "end", "pitch", "part", "program", "release", "velocity"))
    return Song(make_notes(*columns), timeline, signatures, warnings)


def _pitched(
    notes: np.ndarray, settings: ChannelSettings, named_channels: list[int], warnings: list[Problem]
) -> np.ndarray:
    """The notes that have a pitch, at that pitch and with their instrument."""
    lane, start, key = (notes[name].copy() for name in ("lane", "start", "pitch"))
    voice, master = settings.voice(lane, start), settings.master(lane, start)
    program = settings.program(master, start)
    unpitched = (voice == Voice.DRUMS) | (voice == Voice.EFFECTS)
    if named_channels:
        unpitched &= ~np.isin(lane % 16, named_channels)
    if (is_mega := voice == Voice.MEGAVOICE).any():
        unpitched |= is_mega & megavoice_noises(key, program)
        program = np.where(is_mega, megavoice_programs(program), program)
    pitch = key + settings.semitones(lane, start)
    pitched = ~unpitched & (pitch >= 0) & (pitch <= 127)
    switches = pitched & _is_keyswitch(key, notes["velocity"], pitched)
    if switches.any():
        warnings.append(Problem("keyswitches", f"{switches.sum()} keyswitch notes were left out"))
    notes["pitch"], notes["program"], notes["master"] = pitch, program, master
    notes["part"] += master - lane  # An MPE zone is one instrument.
    return notes.compress(pitched & ~switches)


def _hold(
    notes: np.ndarray, events: Events, event_lane: np.ndarray, quarter: int, last_tick: int, warnings: list[Problem]
) -> None:
    """Sets each note's `end` and `release`."""
    lane, master, start, end = (notes[name].copy() for name in ("lane", "master", "start", "end"))
    if np.count_nonzero(end == start) > 0.9 * len(start):  # Some programs write every note as a bare trigger.
        end[end == start] = HANGING
    end, hanging = stop_notes(events, event_lane, lane, start, end, quarter, last_tick)
    if hanging:
        warnings.append(Problem("hanging_notes", f"{hanging} notes had no note-off"))
    notes["end"] = end = sostenuto(events, event_lane, master, notes["row"], end, quarter)
    notes["release"], stuck = sustain(events, event_lane, master, start, end, quarter)
    if stuck:
        warnings.append(Problem("stuck_pedal", "the sustain pedal stayed down; notes were held only until the next"))


def _audible(notes: np.ndarray, settings: ChannelSettings, quarter: int, warnings: list[Problem]) -> np.ndarray:
    mutes = settings.mutes()
    if not len(mutes) or not len(notes):
        return notes
    heard = trim_to_heard(notes, "lane", mutes, quarter)
    if (heard["master"] != heard["lane"]).any():
        heard = trim_to_heard(heard, "master", mutes, quarter)
    if not len(heard):
        warnings.append(Problem("all_muted", "every note is at volume or expression 0; they were read all the same"))
        return notes
    if silent := len(notes) - len(heard):
        warnings.append(Problem("muted_notes", f"{silent} notes at volume or expression 0 were left out"))
    return heard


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
