"""What sounds."""

import pytest

from harmonize import HarmonizeError
from harmonize.midi.container import read_midi
from harmonize.midi.reading import load_song, read_song
from harmonize.midi.tracks import TrackChoice
from tests.builders import control, meta, midi_file, note_events, notes_of, sysex

TUNE, OTHER = [(0, 480, 60), (480, 960, 64)], [(0, 240, 38), (480, 720, 42)]
XG_ON, GS_ON = sysex("43 10 4c 00 00 7e 00"), sysex("41 10 42 12 40 00 7f 00 41")


@pytest.mark.parametrize(
    ("setup", "channel", "is_drum"),
    [
        ([], 9, True),
        ([control(0, 0, 9)], 9, True),
        ([XG_ON, control(0, 127, 3)], 3, True),
        ([XG_ON, control(0, 126, 3)], 3, True),
        ([XG_ON, control(0, 127, 3), control(0, 0, 3)], 3, False),
        ([XG_ON, sysex("43 10 4c 08 03 07 02")], 3, True),
        ([XG_ON, sysex("43 10 4c 08 09 07 00")], 9, False),
        ([GS_ON, control(0, 127, 3)], 3, False),
        ([sysex("41 10 42 12 40 14 15 02 15")], 3, True),
        ([b"\xf0\x04\x41\x10\x42\x12", b"\xf7\x06\x40\x14\x15\x02\x15\xf7"], 3, True),
        ([control(0, 120, 10)], 10, True),
        ([control(0, 121, 9)], 9, False),
        *(([meta(3, name)], 3, True) for name in (b"Drums", b"DRUM KIT", b"01_kick", b"Hi-Hat 2", b"Schlagzeug")),
        *(([meta(3, name)], 3, False) for name in (b"Steel Drums", b"Perc. Organ", b"Drum & Bass", b"Little Drummer")),
    ],
)
def test_drums(setup, channel, is_drum):
    song = load_song(midi_file(note_events(TUNE), [*((0, event) for event in setup), *note_events(OTHER, channel)]))
    assert notes_of(song) == sorted(TUNE + ([] if is_drum else OTHER))


def test_a_title_about_drums_silences_nothing():
    assert notes_of(load_song(midi_file([(0, meta(3, b"Bang the drum")), *note_events(TUNE)], file_format=0))) == TUNE


def test_a_drum_track_on_a_shared_channel_leaves_the_others_whole():
    drums = [(0, meta(3, b"Drums")), *note_events([(100, 110, 60)])]
    assert notes_of(load_song(midi_file(note_events(TUNE), drums))) == TUNE


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (note_events([(0, 960, 60), (480, 1440, 60)]), [(0, 960, 60), (480, 1440, 60)]),
        (
            note_events([(0, None, 48), (480, 960, 50), (9600, 10080, 48)]),
            [(0, 480, 48), (480, 960, 50), (9600, 10080, 48)],
        ),
        (note_events([(0, None, 60), (480, None, 62)]), [(0, 480, 60), (480, 960, 62)]),
        ([*note_events([(0, None, 60)]), (700, control(120, 0))], [(0, 700, 60)]),
        ([*note_events([(0, 960, 60)]), (700, control(123, 0))], [(0, 700, 60)]),
        ([(0, b"\x80\x3c\x00"), (0, b"\x80\x3c\x00"), *note_events(TUNE)], TUNE),
        (
            [(tick, bytes([status, 60, 90])) for tick in (0, 480) for status in (0x90, 0x80)],
            [(0, 480, 60), (480, 960, 60)],
        ),
    ],
    ids=["overlap", "hanging bass", "no note-offs", "all sound off", "all notes off", "orphans", "bare triggers"],
)
def test_note_ends(events, expected):
    assert notes_of(load_song(midi_file(events))) == expected


@pytest.mark.parametrize(
    ("pedal", "releases"),
    [
        ([(10, 127), (900, 0)], [900, 1060]),
        ([(10, 127), (1020, 0), (1040, 127), (1900, 0)], [960, 1900]),
        ([(10, 127)], [960, 1060]),
        ([(200, 127), (900, 0)], [100, 1060]),
    ],
    ids=["plain", "changed late", "stuck", "pressed too late"],
)
def test_pedal_on_another_track(pedal, releases):
    song = load_song(
        midi_file(note_events([(0, 100, 60), (960, 1060, 62)]), [(tick, control(64, value)) for tick, value in pedal])
    )
    assert song.notes["release"].tolist() == releases


def test_ports_keep_their_own_pedal_and_drums():
    second_port = [
        (0, meta(0x21, b"\1")),
        (0, control(64, 127)),
        (0, control(0, 120)),
        (5000, control(64, 0)),
        *note_events(OTHER),
    ]
    assert notes_of(load_song(midi_file(note_events(TUNE), second_port)), "release") == TUNE


@pytest.mark.parametrize(
    ("setup", "semitones"),
    [
        ([control(101, 0), control(100, 2), control(6, 61)], -3),
        ([control(101, 0), control(100, 2), control(99, 1), control(98, 8), control(6, 70)], 0),
        ([control(101, 0), control(100, 2), control(6, 66), control(100, 0), control(6, 12)], 2),
        ([sysex("7f 7f 04 04 00 42")], 2),
    ],
)
def test_coarse_tuning(setup, semitones):
    song = load_song(midi_file([*((0, event) for event in setup), *note_events(TUNE)]))
    assert song.notes["pitch"].tolist() == [60 + semitones, 64 + semitones]


@pytest.mark.parametrize(
    ("pitch", "velocity", "kept"), [(12, 100, False), (24, 1, False), (108, 1, False), (24, 80, True), (62, 1, True)]
)
def test_keyswitches(pitch, velocity, kept):
    song = load_song(midi_file(note_events(TUNE) + note_events([(0, 900, pitch)], velocity=velocity)))
    assert (pitch in song.notes["pitch"]) == kept


def test_music_in_a_track_named_harmonize_is_still_music():
    assert (
        notes_of(load_song(midi_file([(0, meta(3, b"harmonize")), (0, meta(5, b"la ")), *note_events(TUNE)]))) == TUNE
    )


BAND = read_midi(
    midi_file([(0, meta(3, b"Lead")), *note_events(TUNE)], [(0, meta(3, "Bäss ".encode())), *note_events(OTHER, 4)])
)


@pytest.mark.parametrize(
    "choice", [TrackChoice(("2",)), TrackChoice(("CH5",)), TrackChoice(("bäss",)), TrackChoice(skip=("lead",))]
)
def test_choosing_tracks(choice):
    assert notes_of(read_song(BAND, choice)) == OTHER


def test_a_wrong_track_name_lists_the_right_ones():
    with pytest.raises(HarmonizeError, match=r"1 'Lead' \(ch1\), 2 'Bäss' \(ch5\)"):
        read_song(BAND, TrackChoice(("Piano",)))
