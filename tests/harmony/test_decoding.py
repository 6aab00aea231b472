"""Extensions, repeats, modes and very long pieces, apart from any trained weights."""

import itertools

import mir_eval
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from harmonize.harmony import long_frames
from harmonize.harmony.decoding import decode
from harmonize.harmony.extensions import added_tones, extended, given_chord
from harmonize.harmony.frames import INPUTS, frame_song
from harmonize.harmony.repeats import first_occurrences
from harmonize.harmony.scores import CANDIDATE, HarmonyScores, with_repeats_alike
from harmonize.harmony.settings import Decoding
from harmonize.harmony.tonality import with_mode
from harmonize.harmony.vocabulary import CHORDS, TODAY, chord_class
from harmonize.midi.reading import load_song
from harmonize.theory.key import Key
from harmonize.theory.naming import name_chord
from harmonize.theory.symbol_reading import read_symbol
from tests.builders import block_chords, midi_file, note_events

C = Key.parse("C")


def named(basic, chances, silent=()):
    chord = read_symbol(basic).chord
    row = np.array([[chances.get(tone, tone in chord.pitch_classes) for tone in range(12)]], float)
    [added] = added_tones(np.array([chord_class(*chord[:3])]), row, ~np.isin([range(12)], silent), TODAY, 0.5)
    return str(name_chord(extended(chord, int(added)), C, C).symbol)


@pytest.mark.parametrize(
    ("basic", "chances", "silent", "symbol"),
    [
        ("C", {9: 0.9, 2: 0.3}, (), "C6"),
        ("C", {9: 0.9, 2: 0.6}, (), "C6/9"),
        ("C", {9: 0.9}, (9,), "C"),
        ("Cm", {11: 0.9}, (), "Cm(maj7)"),
        ("C7", {1: 0.9, 2: 0.6}, (), "C7b9"),
        ("C7", {8: 0.9}, (), "C7b13"),
        ("C7", {8: 0.9, 3: 0.8}, (7,), "C7#9#5"),
        ("C7", {6: 0.9, 7: 0.1}, (), "C7b5"),
        ("Csus4", {10: 0.9, 2: 0.9}, (), "C9sus4"),
        ("C", {2: 0.45}, (), "Cadd9"),
        ("C", {9: 0.45}, (), "C"),
        ("Cm", {5: 0.7}, (), "Cm"),
        ("Cm", {5: 0.95}, (), "Cmadd11"),
        ("C", {2: 0.8, 6: 0.7}, (), "Cadd9"),
        ("C7", {2: 0.9, 5: 0.6, 9: 0.8}, (), "C13"),
        ("C/D", {2: 1.0}, (), "C/D"),
    ],
)
def test_extensions_are_the_sure_tones_that_sound(basic, chances, silent, symbol):
    assert named(basic, chances, silent) == symbol


def test_a_tone_of_a_rival_chord_is_no_extension():
    e_minor, b_seventh = chord_class(4, "min", 4), chord_class(11, "7", 11)
    chances = np.zeros((1, 12))
    chances[0, [4, 2, 9]] = 0.6, 0.3, 0.4
    readings = np.array([0, 0]), np.array([e_minor, b_seventh]), np.array([0.6, 0.4])
    assert given_chord(chances, np.array([e_minor]), readings, TODAY)[0, [4, 2, 9]] == pytest.approx([0.6, 0.5, 0])


@given(st.integers(0, len(CHORDS) - 1), st.integers(0, 10**6))
def test_any_extended_chord_has_a_symbol_that_reads_back(index, seed):
    [added] = added_tones(np.array([index]), np.random.default_rng(seed).random((1, 12)), np.ones((1, 12)), TODAY, 0.5)
    chord = extended(CHORDS[index], int(added))
    assume(chord.quality != "aug6")
    symbol = name_chord(chord, C, C).symbol
    read = read_symbol(str(symbol)).chord
    ninth = {(chord.root + 2) % 12} if {"11", "13"} & set(chord.extensions) else set()
    assert set(read.all_pitch_classes) - ninth == set(chord.all_pitch_classes) - ninth
    root, steps, _ = mir_eval.chord.encode(symbol.harte, reduce_extended_chords=True)
    assert {(root + step) % 12 for step in steps.nonzero()[0]} == {*chord.all_pitch_classes, chord.bass}
    assert read.bass == chord.bass


def test_a_run_of_eight_chords_is_a_repeat_and_a_shorter_one_is_not():
    verse = list(range(8))
    assert first_occurrences(np.array([*verse, 20, *verse, 21, *verse[:7]]), 8).tolist() == [
        *verse,
        8,
        *verse,
        *range(17, 25),
    ]
    assert first_occurrences(np.array([5, 6] * 10), 8).tolist() == [0, 1] * 10


@given(st.lists(st.integers(0, 2), max_size=40), st.integers(1, 5))
def test_every_two_equal_runs_are_twins_and_twins_are_equal(words, run):
    first = first_occurrences(np.array(words, int), run).tolist()
    assert [words[place] for place in first] == words
    for one, other in itertools.combinations(range(len(words) - run + 1), 2):
        assert words[one : one + run] != words[other : other + run] or first[one:][:run] == first[other:][:run]


@pytest.mark.parametrize(("second_bass", "chances"), [(36, {0: 0.5, 1: 0.5}), (40, {1: 1})])
def test_the_same_notes_get_the_mean_of_their_scores_unless_the_bass_differs(second_bass, chances):
    chords = [*[(36, 60, 64, 67)] * 5, (41, 60, 65, 69), *[(second_bass, 60, 64, 67)] * 5]
    frames = frame_song(load_song(midi_file(note_events(block_chords(chords)))), INPUTS["voices"])
    token = np.arange(88)
    heard = np.array([(place, place // 8 > 5, 1) for place in token], CANDIDATE)
    change = np.where((token % 48 == 0)[:, None], [5.0, -5], -5)
    scores = with_repeats_alike(HarmonyScores(change, np.ones(88), heard, heard, np.empty((88, 0))), frames)
    found = scores.chords[scores.chords["token"] == 70]
    assert dict(found[["class", "probability"]].tolist()) == pytest.approx(chances)
    assert np.array_equal(scores.change, change)


@pytest.mark.parametrize(("pools", "keys"), [(True, {0}), (False, {0, 14})])
def test_a_passage_that_repeats_gets_one_key(pools, keys):
    chords = np.array([(token, token % 8, 1) for token in range(16)], CANDIDATE)
    heard = np.array(
        [(token, *key) for token in range(16) for key in ([(0, 1)] if token < 8 else [(0, 0.2), (168, 0.8)])], CANDIDATE
    )
    scores = HarmonyScores(np.full((16, 2), 5), np.ones(16), chords, heard, np.empty((0, 0)))
    segments = decode(scores, np.ones((12, 32), bool), TODAY, Decoding(key_switch=1, pools_repeats=pools))
    assert set(segments["key"].tolist()) == keys


@pytest.mark.parametrize(
    ("key", "chords", "mode"),
    [
        ("Dm", "Dm7 G7", "dorian"),
        ("Dm", "Dm G Bb", None),
        ("Dm", "Dm C", None),
        ("Em", "Em F", "phrygian"),
        ("F", "F G", "lydian"),
        ("F", "F G C F", None),
        ("G", "G F C", "mixolydian"),
        ("G", "G7 C7 G7 D7", None),
    ],
)
def test_a_mode_needs_its_own_tone_and_no_other(key, chords, mode):
    chords = [read_symbol(text).chord for text in chords.split()]
    heard = np.bincount([tone for chord in chords for tone in chord.pitch_classes], minlength=12)
    assert with_mode(Key.parse(key), heard, chords).mode == mode


def test_a_long_piece_is_framed_in_blocks_as_it_is_whole(monkeypatch):
    monkeypatch.setattr(long_frames, "_BLOCK", 256)
    monkeypatch.setattr(long_frames, "_MARGIN", 192)
    song = load_song(midi_file(note_events(block_chords([(48, 64, 67), (48, 65, 69), (48, 62, 71)] * 20))))
    whole, blocks = (
        frame_song(song, INPUTS["pitch_classes"]),
        long_frames.frame_any_song(song, INPUTS["pitch_classes"], None),
    )
    assert isinstance(blocks.inputs, long_frames.LongInputs)
    assert np.array_equal(blocks.sounds, whole.sounds)
    assert np.array_equal(blocks.basses, whole.basses)
    for start in (0, 250, 256, 930):
        assert blocks.inputs[:, start : start + 64] == pytest.approx(whole.inputs[:, start : start + 64], abs=1e-4)


@pytest.mark.parametrize(("first", "second"), [(0, 14), (14, 0)])
def test_two_readings_of_equal_length_go_to_the_earlier(first, second):
    """Each repeat leans on a long chord of its own key, and the repeats themselves fit both."""
    chords = [*[20] * 8, *range(8), 21, *range(8), *[22] * 8]
    keys = [[(first, 1)]] * 8 + [[(0, 0.5), (14, 0.5)]] * 17 + [[(second, 1)]] * 8
    heard = np.array([(token, 12 * key, share) for token, row in enumerate(keys) for key, share in row], CANDIDATE)
    modulation = (np.arange(33) == 16).astype(float)
    scores = HarmonyScores(
        np.full((33, 2), 5),
        modulation,
        np.array([(*row, 1) for row in enumerate(chords)], CANDIDATE),
        heard,
        np.empty((0, 0)),
    )
    segments = decode(scores, np.ones((12, 66), bool), TODAY, Decoding(key_switch=1, key_steadiness=1))
    assert set(segments["key"][segments["chord"] < 8].tolist()) == {first}
