"""The shipped weights on our own labelled pieces: a floor under their accuracy."""

import json

import numpy as np
import pytest

from harmonize.harmony import long_frames
from harmonize.harmony.frames import INPUTS, frame_song
from harmonize.harmony.scores import HarmonyScores, with_pedal_doubted
from harmonize.midi.reading import load_song
from tests.builders import block_chords, control, midi_file, note_events
from tests.cases import CASES, ROWS, chords_match, is_right
from tests.training.conftest import labelled  # noqa: F401

HARMONY = [name for name, row in ROWS.items() if row["kind"] not in ("what sounds", "bars")]


@pytest.mark.parametrize("name", HARMONY)
def test_a_case(analyzer, name):
    result = analyzer.analyze(CASES / name)
    assert is_right(result, ROWS[name]), (result.key, result.mode, [chord.symbol for chord in result.chords])


def test_the_comparison_can_fail():
    assert chords_match(["C", "C6", "Gb7"], ["C", "F#7|G7"], "basic")
    assert not chords_match(["C", "Gb7"], ["C", "F#7"], "exact")
    assert not chords_match(["C", "Am", "G"], ["C", "G"], "root")


def test_numerals_of_two_whole_pieces(cli, labelled):  # noqa: F811
    assert json.loads(cli("evaluate", "harmony", labelled, "--json").out)["sets"]["songs"]["roman"] >= 90


def test_a_passing_note_is_no_extension(analyzer):
    chords = block_chords([(48, 55, 64), (53, 57, 60), (55, 59, 62), (48, 55, 64)])
    tune = [72, 74, 76, 74, 77, 79, 81, 79, 79, 76, 74, 71, 72, 74, 76, 72]
    melody = [(480 * beat, 480 * (beat + 1), pitch) for beat, pitch in enumerate(tune)]
    result = analyzer.analyze(midi_file(note_events(chords + melody)))
    assert [chord.symbol for chord in result.chords] == ["C", "F", "G", "C"]


@pytest.mark.parametrize(("program", "is_heard"), [(112, True), (113, False), (114, True), (115, False), (127, False)])
def test_percussion_on_a_pitched_channel_is_no_part_of_the_harmony(analyzer, program, is_heard):
    chords = note_events(block_chords([(48, 60, 64, 67)] * 4))
    bell = [(0, bytes([0xC1, program])), *note_events(block_chords([(70,)] * 4), channel=1)]
    assert [chord.symbol for chord in analyzer.analyze(midi_file(chords, bell)).chords] == ["C7" if is_heard else "C"]


@pytest.mark.parametrize(
    ("pitches", "symbol"),
    [
        ((36, 59, 62, 65), "Bdim/C"),
        ((43, 54, 57, 60), "F#dim/G"),
        ((34, 60, 65, 67), "Csus4/Bb"),
        ((34, 60, 64, 68), "Caug/Bb"),
        ((41, 64, 67, 71), "Em/F"),
        ((43, 59, 65, 68), "G7b9"),
    ],
)
def test_any_bass_under_any_triad(analyzer, pitches, symbol):
    tonic = (36, 60, 64, 67)
    result = analyzer.analyze(midi_file(note_events(block_chords([tonic, (41, 60, 65, 69), pitches, tonic]))))
    assert [chord.symbol for chord in result.chords] == ["C", "F", symbol, "C"]


def test_a_plain_key_is_surer_than_a_loop_that_fits_two(analyzer):
    plain = analyzer.analyze(CASES / "gospel.mid")
    loop = analyzer.analyze(
        midi_file(note_events(block_chords([(45, 60, 64), (41, 57, 60), (48, 64, 67), (43, 59, 62)] * 2)))
    )
    assert {loop.key, loop.key_alternative} == {"A minor", "C major"}
    assert loop.key_confidence < plain.key_confidence


def test_alternatives_are_other_chords_in_falling_order(analyzer):
    chords = analyzer.analyze(CASES / "bass_only_roots.mid").chords
    assert any(chord.alternatives for chord in chords)
    for chord in chords:
        chances = [chord.confidence, *(other.confidence for other in chord.alternatives)]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) <= 1.001
        assert len({chord.symbol, *(other.symbol for other in chord.alternatives)}) == len(chances) <= 4


def test_a_mode_can_be_given(cli):
    [report] = cli("analyze", CASES / "dorian_vamp.mid", "--key", "D mixolydian", "--json").reports
    assert (report["key"], report["mode"], report["key_confidence"]) == ("D major", "mixolydian", None)
    assert [chord["roman"] for chord in report["chords"][:2]] == ["v7", "Id7"]


def under_the_pedal(bars, step):
    notes = block_chords([(pitch,) for bar in bars for pitch in bar], step)
    pedal = [
        (1920 * bar + tick, control(64, value)) for bar in range(len(bars)) for tick, value in ((5, 127), (1915, 0))
    ]
    return midi_file(note_events(notes) + pedal)


def test_a_broken_chord_under_the_pedal_keeps_its_ninth(analyzer):
    bars = [[root + step for step in (0, 7, 14, 16, 19, 16, 14, 7)] for root in (48, 41, 43, 48)]
    assert [chord.symbol for chord in analyzer.analyze(under_the_pedal(bars, 240)).chords] == [
        f"{root}add9" for root in "CFGC"
    ]


def test_only_the_pedal_makes_the_tones_of_a_run_doubtful():
    run = [pitch for pitch in range(48, 75) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]

    def chance_left(data):
        frames = frame_song(load_song(data), INPUTS["whole"])
        tokens = len(frames.grid)
        sure = HarmonyScores(np.zeros((tokens, 1)), np.zeros(tokens), None, None, np.ones((tokens, 12)))
        return with_pedal_doubted(sure, frames).tones.mean()

    assert chance_left(under_the_pedal([run] * 4, 120)) < 0.4
    assert chance_left(midi_file(note_events(block_chords([(pitch,) for pitch in run * 4], 120)))) == 1


def test_a_song_that_is_framed_in_blocks_gets_the_same_chords(analyzer, monkeypatch):
    data = under_the_pedal([[root + step for step in (0, 7, 12, 16)] for root in (48, 41, 43, 48)] * 20, 480)
    whole = [(chord.start_tick, chord.symbol) for chord in analyzer.analyze(data).chords]
    monkeypatch.setattr(long_frames, "_BLOCK", 512)
    assert [(chord.start_tick, chord.symbol) for chord in analyzer.analyze(data).chords] == whole
