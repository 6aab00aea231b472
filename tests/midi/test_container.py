import struct

import pytest

from harmonize import HarmonizeError, limits
from harmonize.midi.reading import load_song
from tests.builders import END, body, chunk, header, meta, midi_file, note_events, notes_of, number

LOW, HIGH = [(0, 480, 48), (480, 960, 50)], [(0, 480, 72), (480, 960, 74)]
FIRST, SECOND = body(note_events(LOW)), body(note_events(HIGH, channel=1))
TRACKS = chunk(FIRST + END) + chunk(SECOND + END)
WHOLE = header(2) + TRACKS


def riff(content, before=b"", after=b"", size_error=0):
    data = b"data" + struct.pack("<I", len(content) + size_error) + content + b"\0" * (len(content) % 2)
    return b"RIFF" + struct.pack("<I", 4 + len(before + data + after)) + b"RMID" + before + data + after


TOLERATED = {
    "length too short": (header(2) + chunk(FIRST + END, length_error=-7) + chunk(SECOND + END), "track_length"),
    "last length too short": (header(2) + chunk(FIRST + END) + chunk(SECOND + END, length_error=-9), "track_length"),
    "length of zero": (header(2) + b"MTrk\0\0\0\0" + FIRST + END + chunk(SECOND + END), "track_length"),
    "length swallows the next track": (
        header(2) + chunk(FIRST + END, length_error=len(SECOND) + 12) + chunk(SECOND + END),
        "track_length",
    ),
    "length never filled in": (header(2) + b"MTrk\xff\xff\xff\xff" + FIRST + END + chunk(SECOND + END), "track_length"),
    "count too high": (header(3) + TRACKS, "track_count"),
    "count of zero": (header(0) + TRACKS, "track_count"),
    "unknown format": (header(2, file_format=7) + TRACKS, "format"),
    "pad byte between tracks": (header(2) + chunk(FIRST + END) + b"\0" + chunk(SECOND + END), "padding"),
    "end-of-file marks": (WHOLE + b"\x1a" * 100, "padding"),
    "trailing text": (WHOLE + b"Downloaded from a web site", "padding"),
    "no end-of-track, then a line ending": (header(2) + chunk(FIRST) + chunk(SECOND) + b"\r\n", "no_end_of_track"),
    "no end-of-track, then padding": (header(2) + chunk(FIRST) + chunk(SECOND) + bytes(61), "no_end_of_track"),
    "end-of-track cut off": (WHOLE[:-3], "no_end_of_track"),
    "end-of-track comes early": (header(2) + chunk(END + FIRST + END) + chunk(SECOND + END), "early_end_of_track"),
    "song position": (header(2) + chunk(b"\0\xf2\x01\x02" + FIRST + END) + chunk(SECOND + END), "system_bytes"),
    "RIFF with other chunks": (riff(WHOLE, b"DISP\x03\0\0\0abc\0", b"LIST\x04\0\0\0INFO"), "wrapper"),
    "RIFF size too small": (riff(WHOLE, size_error=-len(SECOND) - 12), "wrapper"),
    "byte-order mark": (b"\xef\xbb\xbf" + WHOLE, "wrapper"),
    "a second file follows": (WHOLE + midi_file(note_events([(0, 99, 99)])), "second_file"),
}


@pytest.mark.parametrize(("data", "code"), TOLERATED.values(), ids=TOLERATED)
def test_damage_that_loses_nothing_is_a_warning(data, code):
    song = load_song(data)
    assert notes_of(song) == sorted(LOW + HIGH)
    assert code in [warning.code for warning in song.warnings]


@pytest.mark.parametrize(
    "extra",
    [
        meta(0x01, b"MTrk MThd \xff\x2f\x00"),
        meta(0x51, b"\x07"),
        meta(0x58, b""),
        b"\xf7\x01\xf8",
        b"\xd0\x40",
        b"\xc0\xff",
    ],
)
def test_other_events_do_not_disturb_the_notes(extra):
    assert notes_of(load_song(midi_file([(0, extra), *note_events(LOW), (480, extra)]))) == LOW


@pytest.mark.parametrize("between", [meta(0x01, b"x"), b"\xf0\x02\x01\xf7", b"\xfe"])
def test_running_status_outlives_other_events(between):
    track = b"\0\x90\x3c\x40" + b"\0" + between + b"\x60\x3c\x00" + END
    assert notes_of(load_song(header(1) + chunk(track))) == [(0, 96, 60)]


def test_every_cut_that_loses_music_is_refused():
    on_a_chunk_border = 14 + len(chunk(FIRST + END))
    for length in set(range(len(WHOLE) - len(END))) - {on_a_chunk_border}:
        with pytest.raises(HarmonizeError):
            load_song(WHOLE[:length])


@pytest.mark.parametrize(
    "data",
    [
        header(2) + chunk(FIRST + END) + chunk(SECOND + END, b"MT\0k"),
        header(2) + chunk(FIRST + END)[:-12] + chunk(SECOND + END),
        header(1) + chunk(b"\0\x3c\x40" + FIRST + END),
        header(1) + chunk(b"\0\xff\x01\x7f" + FIRST + END),
        WHOLE[:-12] + bytes(12),
        header(2) + chunk(FIRST + END) + SECOND,
    ],
    ids=[
        "damaged chunk name",
        "bytes lost mid-file",
        "no status",
        "text swallows notes",
        "download ends in zeros",
        "no header",
    ],
)
def test_lost_music_is_an_error(data):
    with pytest.raises(HarmonizeError, match="lost"):
        load_song(data)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: WHOLE + bytes(limits.MAX_BYTES), "64 MB"),
        (lambda: header(1) + chunk(b"\0\x90\x3c\x40" + b"\0\x3c\x40" * limits.MAX_NOTES + END), "notes"),
        (lambda: header(1) + chunk(b"\0\xb0\x01\x40" + b"\0\x01\x40" * (limits.MAX_EVENTS + 1) + END), "events"),
        (lambda: header(1) + chunk(END) * (limits.MAX_CHUNKS + 1), "chunks"),
        (lambda: midi_file([(0, meta(0x51, b"\0\0\1")), *note_events([(0, 2**27, 60)])], division=1), "quarter notes"),
        (lambda: header(1) + chunk(FIRST + number(2**28 - 1) + SECOND[1:] + END), "hours"),
    ],
)
def test_limits(make, limit):
    with pytest.raises(HarmonizeError, match=limit) as raised:
        load_song(make())
    assert raised.value.code == "too_large"
