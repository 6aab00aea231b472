"""What composers try first, with the shipped weights."""

import itertools

import numpy as np
import pytest

import harmonize
from harmonize.harmony.confidence import confidence
from harmonize.harmony.frames import Frames
from harmonize.harmony.settings import Decoding
from harmonize.music.grid import Grid
from harmonize.theory.key import Key
from tests.builders import CLEAN, EXAMPLE, block_chords, meta, meter, midi_file, note_events, timed_events

MAJOR, MINOR, SEVENTH = (0, 4, 7), (0, 3, 7), (0, 4, 7, 10)
BLUES = {0: "Id7", 5: "IVd7", 7: "V7"}
PROGRESSIONS = {
    "pop": (False, [("I", 0, MAJOR), ("V", 7, MAJOR), ("vi", 9, MINOR), ("IV", 5, MAJOR)]),
    "jazz": (False, [("ii7", 2, (0, 3, 7, 10)), ("V7", 7, SEVENTH), ("Imaj7", 0, (0, 4, 7, 11))]),
    "blues": (False, [(BLUES[root], root, SEVENTH) for root in (0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 0)]),
    "andalusian": (True, [("i", 0, MINOR), ("VII", 10, MAJOR), ("VI", 8, MAJOR), ("V", 7, MAJOR)]),
}
CADENCE = [(48, 64, 67), (53, 65, 69), (55, 62, 71), (48, 64, 72)]


def play(chords, tonic, texture, with_bass):
    notes = []
    for bar, (_, root, intervals) in enumerate(chords):
        start, lowest = 1920 * bar, 48 + (tonic + root) % 12
        pitches = [lowest + interval for interval in intervals]
        notes += [(start, start + 1920, lowest - 12)] * with_bass
        if texture == "block":
            notes += [(start, start + 1920, pitch) for pitch in pitches]
        else:
            step = 480 if texture == "quarters" else 240
            figure = pitches + pitches[-2:0:-1] if texture == "up and down" else [*pitches, lowest + 12][:4]
            notes += [
                (tick, tick + step, pitch)
                for tick, pitch in zip(range(start, start + 1920, step), itertools.cycle(figure))
            ]
    return midi_file(note_events(notes))


@pytest.mark.parametrize("texture", ["block", "quarters", "eighths", "up and down"])
@pytest.mark.parametrize(("with_bass", "times"), [(False, 1), (True, 2)])
@pytest.mark.parametrize("name", PROGRESSIONS)
def test_progressions_in_all_keys(analyzer, name, texture, with_bass, times):
    minor, chords = PROGRESSIONS[name]
    expected = [roman for roman, _ in itertools.groupby(roman for roman, _, _ in chords * times)]
    results = analyzer.analyze_many(play(chords * times, tonic, texture, with_bass) for tonic in range(12))
    for tonic, result in enumerate(results):
        assert Key.parse(result.key).index == 2 * tonic + minor
        assert [chord.roman for chord in result.chords] == expected


@pytest.mark.parametrize(("third", "numerals"), [(64, "I IV Cad64 V7 I"), (63, "i iv Cad64 V7 i")])
def test_a_cadential_six_four_is_the_tonic_over_its_fifth(analyzer, third, numerals):
    tonic = (48, third, 67, 72)
    chords = [tonic, (53, 65, third + 5, 72), (55, third, 67, 72), (55, 62, 65, 71), tonic]
    result = analyzer.analyze(midi_file(note_events(block_chords(chords, 960))))
    assert [chord.roman for chord in result.chords] == numerals.split()
    assert (result.chords[2].root, result.chords[2].bass) == ("C", "G")


def test_a_bare_melody_gets_a_key_and_low_confidence(analyzer):
    whole, melody = analyzer.analyze(EXAMPLE), harmonize.analyze(EXAMPLE, tracks="Melody")
    assert melody.key == "G major"
    assert (
        np.mean([chord.confidence for chord in melody.chords])
        < 0.6
        < np.mean([chord.confidence for chord in whole.chords])
    )


def test_a_thick_texture_lowers_confidence():
    decoding = Decoding(crowding_slope=-0.5)
    two, three, five = (
        confidence(
            np.array([0.9]),
            np.ones(1),
            np.array([3]),
            Frames(Grid(np.arange(2), None), None, np.arange(12)[:, None] < tones, None, None, False),
            decoding,
        )[0]
        for tones in (2, 3, 5)
    )
    assert two == three == pytest.approx(0.9, abs=1e-3)
    assert five == pytest.approx(9 / (9 + np.e), abs=1e-2)


def test_a_seventh_chord_is_trusted_less_than_a_triad():
    frames = Frames(Grid(np.arange(2), None), None, np.arange(12)[:, None] < 3, None, None, False)
    found = confidence(np.full(2, 0.5), np.ones(2), np.array([3, 4]), frames, Decoding(rich_chord_offset=-1))
    assert found == pytest.approx([0.5, 1 / (1 + np.e)])


@pytest.mark.parametrize("semitones", [-7, 1, 6])
def test_transposing_keeps_the_numerals(analyzer, semitones):
    moved = [
        [
            (tick, bytes([event[0], event[1] + semitones, event[2]]) if event[0] < 0xA0 else event)
            for tick, event in track
        ]
        for track in timed_events(CLEAN.read_bytes())
    ]
    before, after = analyzer.analyze(CLEAN), analyzer.analyze(midi_file(*moved))
    assert [(chord.roman, chord.start_tick) for chord in after.chords] == [
        (chord.roman, chord.start_tick) for chord in before.chords
    ]
    assert Key.parse(after.key).index == (Key.parse(before.key).index + 2 * semitones) % 24


def test_a_given_key_changes_what_is_heard():
    octaves = midi_file(note_events(block_chords([(45, 57), (50, 62), (45, 57)])))
    major, minor = (harmonize.analyze(octaves, key=key) for key in ("A", "am"))
    assert (major.chords[0].roman, minor.chords[0].roman) == ("I", "i")
    assert {chord.key for chord in harmonize.analyze(CLEAN, key="Gb").chords} == {"Gb major"}


def test_silence_has_no_chord_and_a_short_rest_has(analyzer):
    clipped = [(start, end - 480, pitch) for start, end, pitch in block_chords(CADENCE)]
    chords = analyzer.analyze(midi_file(note_events(clipped + block_chords(CADENCE, start=7 * 1920)))).chords
    assert [(chord.start_tick, chord.end_tick) for chord in chords[2:5]] == [(3840, 5760), (5760, 7200), (13440, 15360)]


def test_a_pickup_is_bar_zero(analyzer):
    notes = block_chords([(55, 62, 71)], 480) + block_chords(CADENCE, 1440, start=480)
    chords = analyzer.analyze(midi_file([(0, meter(1, 4)), (480, meter(3, 4)), *note_events(notes)])).chords
    assert [(chord.bar, chord.beat) for chord in chords[:3]] == [(0, 3), (1, 1), (2, 1)]


@pytest.mark.parametrize(
    ("sharps", "key", "subdominant"), [(6, "F# major", "B"), (-6, "Gb major", "Cb"), (0, "F# major", "B")]
)
def test_the_key_signature_spells_the_key(analyzer, sharps, key, subdominant):
    notes = [(start, end, pitch + 6) for start, end, pitch in block_chords(CADENCE)]
    result = analyzer.analyze(midi_file([(0, meta(0x59, bytes([sharps % 256, 0]))), *note_events(notes)]))
    assert (result.key, result.chords[1].symbol) == (key, subdominant)


@pytest.mark.parametrize("notes", [[(0, 1, 60)], [(7, 9, 60)], [(119, 120, 127)], [(0, 480 * 900, 21)]])
def test_a_single_note_is_analysed(analyzer, notes):
    chords = analyzer.analyze(midi_file(note_events(notes))).chords
    assert chords
    assert all(0 <= chord.start_tick < chord.end_tick <= notes[0][1] for chord in chords)
