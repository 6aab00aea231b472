import io

import mido
from hypothesis import given, settings
from hypothesis import strategies as st

from harmonize.midi.container import read_midi
from harmonize.midi.reading import load_song
from harmonize.midi.splice import splice
from tests.builders import CLEAN, END, notes_of, timed_events
from tests.fuzz_reader import check

byte, delta = st.integers(0, 127), st.one_of(st.integers(0, 200), st.integers(0, 70_000))
channel = st.integers(0, 15)
messages = st.one_of(
    st.builds(
        mido.Message, st.sampled_from(["note_on", "note_off"]), channel=channel, note=byte, velocity=byte, time=delta
    ),
    st.builds(mido.Message, st.just("control_change"), channel=channel, control=byte, value=byte, time=delta),
    st.builds(mido.Message, st.just("program_change"), channel=channel, program=byte, time=delta),
    st.builds(mido.Message, st.just("aftertouch"), channel=channel, value=byte, time=delta),
    st.builds(mido.Message, st.just("sysex"), data=st.lists(byte, max_size=200), time=delta),
    st.builds(mido.MetaMessage, st.just("lyrics"), text=st.text(st.characters(max_codepoint=255)), time=delta),
)
files = st.lists(st.lists(messages, max_size=25), min_size=1, max_size=4)


def saved(tracks, division=480):
    content = io.BytesIO()
    mido.MidiFile(ticks_per_beat=division, tracks=list(map(mido.MidiTrack, tracks))).save(file=content)
    return content.getvalue()


@given(files)
def test_the_scanner_reads_what_mido_wrote(tracks):
    data = saved(tracks)
    events = read_midi(data).events
    columns = (events.track, events.tick, events.kind + events.channel, events.first)
    expected = [
        (number, tick, *event[:2])
        for number, track in enumerate(timed_events(data))
        for tick, event in track
        if event[0] < 0xF0
    ]
    assert list(zip(*(column.tolist() for column in columns), strict=True)) == expected


@given(
    st.lists(st.tuples(st.integers(0, 5000), st.integers(1, 900), st.integers(21, 108)), min_size=1, max_size=40),
    st.integers(24, 32767),
)
def test_writing_then_reading_keeps_the_notes(drawn, division):
    notes, free_from = [], {}
    for start, length, pitch in sorted(drawn):
        if start >= free_from.get(pitch, 0):
            notes.append((start, start + length, pitch))
            free_from[pitch] = start + length
    events = sorted([(start, 80, pitch) for start, _, pitch in notes] + [(end, 0, pitch) for _, end, pitch in notes])
    before = [0, *(tick for tick, _, _ in events)]
    track = [
        mido.Message("note_on", note=pitch, velocity=velocity, time=tick - before[n])
        for n, (tick, velocity, pitch) in enumerate(events)
    ]
    assert notes_of(load_song(saved([track], division))) == sorted(notes)


@given(files)
def test_splicing_keeps_the_events(tracks):
    data = saved(tracks)
    assert timed_events(splice(read_midi(data), b"\x05\xff\x05\x01x" + END)) == [
        *timed_events(data),
        [(5, b"\xff\x05\x01x")],
    ]


@settings(max_examples=600)
@given(
    st.lists(st.tuples(st.integers(0, len(CLEAN.read_bytes())), st.integers(0, 3), st.binary(max_size=3)), max_size=5)
)
def test_mutated_bytes_give_a_result_or_our_own_error(edits):
    data = bytearray(CLEAN.read_bytes())
    for position, removed, inserted in edits:
        data[position : position + removed] = inserted
    check(bytes(data))
