"""What a synthesiser would sound: levels, pedals, bends, MPE, and the GS and XG settings."""

import io
import math
import zipfile

import pytest

from harmonize.errors import HarmonizeError
from harmonize.midi.container import read_midi
from harmonize.midi.reading import load_song, read_song
from harmonize.midi.tracks import TrackChoice
from tests.builders import control, meta, midi_file, note_events, notes_of, sysex

GS_RESET, XG_RESET, GM_RESET = sysex("4110421240007f0041"), sysex("43104c00007e00"), sysex("7e7f0901")
# Something that always sounds, on channel 9.
DRONE = note_events([(0, 9600, 30)], channel=8)


def song_of(*tracks, choice=None):
    return read_song(read_midi(midi_file(DRONE, *tracks)), choice)


def heard(*tracks, end="end"):
    return [note for note in notes_of(song_of(*tracks), end) if note[2] != 30]


def pitches(*tracks):
    return [pitch for *_, pitch in heard(*tracks)]


def at(tick, *events):
    return [(tick, event) for event in events]


def rpn(number, value, channel=0):
    return control(101, 0, channel), control(100, number, channel), control(6, value, channel)


def bend(semitones, channel=0, span=2):
    value = min(round(8192 + 8192 * semitones / span), 16383)
    return bytes([0xE0 + channel, value & 127, value >> 7])


def voice(bank, program, channel=0):
    return control(0, bank, channel), control(32, 0, channel), bytes([0xC0 + channel, program])


def gs(address, *values):
    data = bytes.fromhex(address) + bytes(values)
    return sysex("41104212" + data.hex() + f"{-sum(data) % 128:02x}")


TWO_NOTES = [(0, 960, 60), (1920, 2880, 62)]


@pytest.mark.parametrize(
    "mute", [control(7, 0), control(11, 0), gs("401119", 0), sysex("43104c08000b00")], ids=["cc7", "cc11", "gs", "xg"]
)
def test_a_muted_channel_is_silent_from_whichever_track_mutes_it(mute):
    assert pitches(at(1000, mute), note_events(TWO_NOTES)) == [60]
    assert [warning.code for warning in song_of(at(0, mute), note_events(TWO_NOTES)).warnings] == ["muted_notes"]


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([(0, 0), (240, 20), (480, 90)], [(0, 3840, 60)]),
        ([(0, 0), (1920, 90)], [(1920, 3840, 60)]),
        ([(0, 0), (3830, 90)], []),
        ([(0, 90), (960, 0)], [(0, 960, 60)]),
        ([(0, 90), (960, 0), (1200, 90)], [(0, 3840, 60)]),
        ([(0, 0), (0, 90)], [(0, 3840, 60)]),
    ],
    ids=["fade-in", "unmuted late", "unmuted for the next note", "fade-out", "gate", "set twice"],
)
def test_a_note_lasts_while_it_is_heard(levels, expected):
    assert heard([(tick, control(11, level)) for tick, level in levels], note_events([(0, 3840, 60)])) == expected


@pytest.mark.parametrize(
    ("controller", "restore", "expected"),
    [(11, control(121, 0), [62]), (7, control(121, 0), []), (7, GM_RESET, [62]), (7, control(11, 127), [])],
)
def test_what_restores_a_level(controller, restore, expected):
    assert pitches([(0, control(controller, 0)), (1000, restore)], note_events(TWO_NOTES)) == expected


def test_a_file_that_is_muted_throughout_is_read_with_a_warning():
    song = load_song(midi_file(at(0, control(7, 0)) + note_events(TWO_NOTES)))
    assert (notes_of(song), [warning.code for warning in song.warnings]) == (TWO_NOTES, ["all_muted"])


BEAT = [
    (240 * step, 240 * step + 60, key) for step in range(16) for key in (42, *([36, 38][step // 2 % 2],)[step % 2 :])
]


def test_drums_doubled_on_channel_16_are_drums_even_when_channel_10_is_skipped():
    late_and_thinner = [(start + 5, end, key) for start, end, key in BEAT[::2]]
    tracks = note_events(BEAT, 9), note_events(late_and_thinner, 15)
    assert pitches(*tracks) == []
    assert len(song_of(*tracks, choice=TrackChoice(skip=("ch10",))).notes) == 1
    assert len(song_of(*tracks, choice=TrackChoice(("ch16",))).notes) == len(late_and_thinner)


def test_a_bass_on_channel_16_that_follows_the_kick_drum_is_music():
    kicks = [note for note in BEAT if note[2] == 36]
    assert heard(note_events(BEAT, 9), at(0, bytes([0xCF, 33])) + note_events(kicks, 15)) == kicks


@pytest.mark.parametrize(
    ("reset", "bank", "program", "expected"),
    [
        (XG_RESET, 8, 1, [95]),
        (XG_RESET, 8, 17, [95]),
        (XG_RESET, 8, 49, [95, 96]),
        (XG_RESET, 0, 1, [95, 96]),
        (GS_RESET, 8, 25, [95, 96]),
        (XG_RESET, 64, 0, []),
        (GS_RESET, 64, 0, [95, 96]),
    ],
    ids=["mega guitar", "mega bass", "mega strings", "piano", "gs variation", "xg effects", "gs user bank"],
)
def test_banks_of_noises(reset, bank, program, expected):
    assert pitches(at(0, reset, *voice(bank, program)) + note_events([(0, 480, 95), (0, 480, 96)])) == expected


def test_a_megavoice_bass_is_a_bass_and_not_the_organ_of_that_number():
    notes = song_of(at(0, XG_RESET, *voice(8, 17)) + note_events([(0, 480, 40)])).notes
    assert 32 <= notes["program"][notes["pitch"] == 40][0] < 40


def test_a_bank_waits_for_its_program_change():
    events = at(0, XG_RESET, control(0, 64)) + at(1000, bytes([0xC0, 5])) + at(3000, *voice(0, 0))
    assert pitches(events + note_events([*TWO_NOTES, (3000, 3500, 64)])) == [60, 64]


def test_sostenuto_holds_only_the_keys_that_are_down_when_it_is_pressed():
    pedal = [(100, control(66, 127)), (350, control(66, 100)), (1900, control(66, 0))]
    notes = [(0, 50, 40), (0, 200, 48), (0, 2000, 55), (300, 400, 64), (2000, 2100, 48)]
    assert heard(pedal + note_events(notes)) == [(0, 50, 40), (0, 1900, 48), *notes[2:]]


def test_sostenuto_on_the_tick_of_a_note_goes_by_their_order():
    note, pedal = note_events([(0, 200, 48)]), [(0, control(66, 127)), (960, control(121, 0))]
    assert (heard(note + pedal), heard(pedal + note)) == ([(0, 960, 48)], [(0, 200, 48)])


@pytest.mark.parametrize(("master", "size", "members"), [(0, 15, (1, 9, 15)), (15, 7, (14, 9, 8))])
def test_an_mpe_zone_is_one_instrument_under_its_master(master, size, members):
    setup = at(0, *rpn(6, size, master), control(64, 127, master)) + at(1900, control(64, 0, master))
    notes = [event for channel in members for event in note_events([(10, 100, 60 + channel)], channel)]
    assert heard(setup, notes, end="release") == sorted((10, 1900, 60 + channel) for channel in members)
    assert len(set(song_of(setup, notes).notes["part"].tolist())) == 2


def test_channels_outside_an_mpe_zone_are_as_ever():
    setup = at(0, *rpn(6, 3), control(64, 127)) + at(1900, control(64, 0))
    outside = note_events([(10, 100, 64)], 4) + note_events([(10, 100, 38)], 9)
    assert heard(setup, outside, end="release") == [(10, 100, 64)]
    assert pitches(at(0, *rpn(6, 15)) + at(1000, *rpn(6, 0)), note_events(TWO_NOTES, 9)) == [60]


def test_mpe_members_bend_by_48_semitones_and_with_their_master():
    events = at(0, *rpn(6, 5), bend(7, 1, span=48)) + at(1000, bend(-2))
    assert pitches(events, note_events(TWO_NOTES, 1)) == [67, 67]
    shared_range = at(0, *rpn(6, 5), *rpn(0, 12, 2), bend(7, 1, span=12))
    assert pitches(shared_range, note_events(TWO_NOTES, 1)) == [67, 69]


def curve(shape, end=1920):
    return [(tick, bend(shape(tick / 960))) for tick in range(0, end, 10)] + [(end, bend(0))]


def vibrato(seconds):
    return math.sin(2 * math.pi * 6 * seconds)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda t: -2, [(0, 1920, 58)]),
        (lambda t: 0 if t < 1 else 1, [(0, 960, 60), (960, 1920, 61)]),
        (lambda t: min(10 * t, 2), [(0, 1920, 62)]),
        (lambda t: min(10 * t, 1) + 0.3 * vibrato(t), [(0, 1920, 61)]),
        (lambda t: 0.8 * vibrato(t), [(0, 1920, 60)]),
        (lambda t: 1 + vibrato(t), [(0, 1920, 60)]),
        (lambda t: t, [(0, 1920, 60)]),
        (lambda t: 2 - 2 * abs(t - 1), [(0, 1920, 60)]),
        (lambda t: min(10 * t - 2, 0), [(0, 1920, 60)]),
        (lambda t: min(0, 18 - 10 * t), [(0, 1920, 60)]),
        (lambda t: 0.3, [(0, 1920, 60)]),
    ],
    ids=[
        "held",
        "step",
        "bent-up",
        "bent-with-vibrato",
        "vibrato",
        "upward-vibrato",
        "slide",
        "up-and-down",
        "scoop",
        "fall",
        "detuned",
    ],
)
def test_only_a_held_bend_changes_a_note(shape, expected):
    assert heard(curve(shape), note_events([(0, 1920, 60)])) == expected


def test_a_wide_vibrato_around_a_held_bend_keeps_the_bend():
    wheel = [(tick, bend(5 + 0.9 * vibrato(tick / 960), span=12)) for tick in range(0, 1920, 10)]
    assert pitches(at(0, *rpn(0, 12)) + wheel, note_events([(0, 1920, 60)])) == [65]


def test_short_notes_each_follow_their_own_bend():
    wheel = [(120 * step, bend(step - 1)) for step in range(4)]
    assert pitches(wheel, note_events([(120 * step, 120 * step + 110, 60) for step in range(4)])) == [59, 60, 61, 62]


@pytest.mark.parametrize(
    "span", [rpn(0, 12), (gs("402110", 76),), (sysex("43104c0800234c"),), (*rpn(0, 11), control(38, 99))]
)
def test_a_bend_goes_by_the_range_of_its_channel(span):
    assert pitches(at(0, *span, bend(-1)) + at(1000, control(121, 0)), note_events(TWO_NOTES)) == [54, 62]


@pytest.mark.parametrize(
    "shift",
    [gs("401216", 67), gs("401215", 0, 67), sysex("43104c08010843"), sysex("43004c00020801070043" + "2b")],
    ids=["gs", "gs run", "xg", "xg bulk dump"],
)
def test_a_part_is_transposed_alone(shift):
    assert pitches(at(0, shift), note_events([(0, 480, 60)], 1), note_events([(0, 480, 70)])) == [63, 70]


@pytest.mark.parametrize("reset", [GS_RESET, GM_RESET])
@pytest.mark.parametrize(
    ("setting", "before"),
    [
        ((gs("401116", 67),), [63]),
        ((gs("400005", 61),), [57]),
        (rpn(2, 65), [61]),
        ((gs("401115", 1),), []),
        ((bend(2),), [62]),
    ],
    ids=["part", "master", "tuning", "rhythm part", "bend"],
)
def test_a_reset_undoes_a_setting(reset, setting, before):
    song = load_song(midi_file(at(0, *setting) + at(1000, reset), note_events(TWO_NOTES)))
    assert song.notes["pitch"].tolist() == [*before, 62]


def test_controller_121_deselects_the_parameter_but_keeps_its_value():
    events = at(0, *rpn(2, 66)) + at(1000, control(121, 0), control(6, 76))
    assert pitches(events, note_events(TWO_NOTES)) == [62, 64]


def test_channel_10_is_pitched_when_it_is_asked_for_by_number():
    track = note_events([(0, 480, 64)], 9) + note_events([(0, 480, 60)])
    assert song_of(track, choice=TrackChoice(("ch1", "CH10"))).notes["pitch"].tolist() == [60, 64]
    assert song_of(track, choice=TrackChoice(("2",))).notes["pitch"].tolist() == [60]


@pytest.mark.parametrize(
    ("terms", "expected"),
    [(("Piano", "left"), [40]), (("piano,left, Bass",), [40, 50]), (("Piano",), [60]), (("Piano", "Bass"), [50, 60])],
)
def test_a_comma_may_be_part_of_a_track_name(terms, expected):
    named = {b"Piano, left": 40, b"Piano": 60, b"Bass": 50}
    tracks = [at(0, meta(3, name)) + note_events([(0, 480, pitch)]) for name, pitch in named.items()]
    assert song_of(*tracks, choice=TrackChoice(terms)).notes["pitch"].tolist() == expected


def zipped(*names):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in names:
            archive.writestr(name, "<x/>")
    return data.getvalue()


SCORE = '<?xml version="1.0"?>\n<score-partwise version="4.0"></score-partwise>'


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"SMF2CLIP" + bytes(32), "MIDI 2.0"),
        (SCORE.encode(), "MusicXML"),
        (SCORE.encode("utf-16"), "MusicXML"),
        (zipped("META-INF/container.xml", "score.xml"), "MusicXML"),
        (b'<?xml version="1.0"?>\n<museScore version="4.20">', "MuseScore"),
        (zipped("META-INF/container.xml", "song.mscx"), "MuseScore"),
    ],
)
def test_other_music_formats_are_named_with_what_to_export(data, name):
    with pytest.raises(HarmonizeError, match=f"{name}.*[Ee]xport") as refusal:
        read_midi(data)
    assert refusal.value.code == "not_midi"
