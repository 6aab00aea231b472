"""Our names, read back by music21 and mir_eval."""

import re

import mir_eval
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from music21 import roman

from harmonize.harmony.vocabulary import CHORDS
from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.naming import name_chord
from harmonize.theory.numerals import applied_key, is_cadential
from harmonize.theory.pitch import note_name, pitch_class

KEYS = [Key(sharps + 3 * minor, minor) for sharps in range(-7, 8) for minor in (False, True)]


def names_in(key, chord, tonicized=None):
    tonic = next(tonic for tonic in (chord.implied_tonic, tonicized, key.pitch_class) if tonic is not None)
    return name_chord(chord, key, applied_key(tonic, key))


def check_with_music21(key, chord, tonicized=None, sixths=roman.Minor67Default.QUALITY):
    names = names_in(key, chord, tonicized)
    tonic = note_name(key.tonic)[0] + note_name(key.tonic)[1:].replace("b", "-")
    read = roman.RomanNumeral(
        str(names.numeral), tonic.lower() if key.minor else tonic, sixthMinor=sixths, seventhMinor=sixths
    )
    # A power chord's numeral takes a third from the key.
    thirds = {(chord.root + 3) % 12, (chord.root + 4) % 12} if chord.kind == "5" else set()
    assert {pitch.pitchClass for pitch in read.pitches} - thirds == set(chord.pitch_classes), names
    assert read.bass().pitchClass == (chord.root if chord.inversion is None else chord.bass), names


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_harte_labels_and_symbols_of_every_chord(key):
    for chord in CHORDS:
        names = names_in(key, chord)
        root, intervals, bass = mir_eval.chord.encode(names.symbol.harte)
        assert {(root + step) % 12 for step in intervals.nonzero()[0]} == {*chord.pitch_classes, chord.bass}
        assert (root + bass) % 12 == chord.bass == pitch_class(names.bass)
        assert set(map(pitch_class, names.symbol.tones)) == set(chord.pitch_classes)
        assert not re.search(r"[A-G](##|bb)", " ".join((str(names.symbol), names.symbol.harte)))
        assert not set(names.numeral.plain) & set("[]")


@pytest.mark.parametrize(
    ("chord", "tonicized", "function"),
    [
        (Chord(0, "maj", 4), None, "tonic"),
        (Chord(9, "min7", 9), None, "tonic"),
        (Chord(2, "hdim7", 5), None, "predominant"),
        (Chord(1, "maj", 5), None, "predominant"),
        (Chord(6, "Ger", 8), None, "predominant"),
        (Chord(7, "sus4", 7), None, "dominant"),
        (Chord(11, "hdim7", 11), None, "dominant"),
        (Chord(2, "7", 2), 7, "applied"),
        (Chord(10, "maj", 10), None, "other"),
    ],
)
def test_harmonic_functions(chord, tonicized, function):
    assert names_in(Key.parse("C"), chord, tonicized).numeral.function == function


@pytest.mark.parametrize("key", [Key(0, False), Key(3, True)], ids=str)
def test_numerals_of_every_chord(key):
    for chord in CHORDS:
        check_with_music21(key, chord)


@settings(max_examples=1200)
@given(st.sampled_from(KEYS), st.sampled_from(CHORDS), st.none() | st.integers(0, 11), st.booleans())
def test_numerals_in_any_key_and_applied_to_any_degree(key, chord, tonicized, as_roman_text):
    check_with_music21(key, chord, tonicized, roman.Minor67Default["CAUTIONARY" if as_roman_text else "QUALITY"])


@pytest.mark.parametrize(
    ("key", "chord", "tonicized", "expected"),
    [
        ("F", Chord(7, "7", 11), 0, ("V65/V", "G7/B", "G:7/3")),
        ("F", Chord(10, "maj", 10), None, ("IV", "Bb", "Bb:maj")),
        ("B", Chord(10, "dim", 10), None, ("viio", "A#dim", "A#:dim")),
        ("Cm", Chord(1, "maj", 5), None, ("N6", "Db/F", "Db:maj/3")),
        ("Cm", Chord(6, "Ger", 8), None, ("Ger65", "Ab7", "Ab:7")),
        ("Cm", Chord(6, "It", 8), None, ("It6", "Ab7(no5)", "Ab:7(*5)")),
        ("Cm", Chord(2, "Fr", 8), None, ("Fr43", "Ab7b5", "Ab:(3,b5,b7)")),
        ("Cm", Chord(6, "dim7", 6), 7, ("viio7/V", "F#dim7", "F#:dim7")),
        ("C", Chord(5, "maj", 7), None, ("IV", "F/G", "F:maj/2")),
        ("Em", Chord(9, "5", 9), None, ("iv", "A5", "A:5")),
        ("Em", Chord(7, "5", 7), None, ("III", "G5", "G:5")),
        ("C", Chord(2, "min7", 2, ("9",)), None, ("ii7", "Dm9", "D:min9")),
        ("C", Chord(7, "sus4", 7, ("b7",)), None, ("V[no3][add4]", "G7sus4", "G:sus4(b7)")),
        ("C", Chord(7, "maj", 0), None, ("V", "G/C", "G:maj/4")),
        ("C", Chord(5, "7", 5), None, ("IVd7", "F7", "F:7")),
        ("C", Chord(10, "maj", 10), None, ("bVII", "Bb", "Bb:maj")),
        ("G#m", Chord(7, "dim7", 7), None, ("viio7", "Gdim7", "G:dim7")),
    ],
)
def test_textbook_names(key, chord, tonicized, expected):
    names = names_in(Key.parse(key), chord, tonicized)
    assert (str(names.numeral), str(names.symbol), names.symbol.harte) == expected


def test_a_six_four_is_cadential_only_before_the_dominant():
    six_four, key = Chord(0, "maj", 7), Key.parse("C")
    assert is_cadential(six_four, Chord(7, "7", 7), key)
    assert not is_cadential(six_four, Chord(5, "maj", 9), key)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("F# minor", "F# minor"),
        ("f#m", "F# minor"),
        ("Bb", "Bb major"),
        ("bb", "Bb major"),
        ("b", "B major"),
        ("bbm", "Bb minor"),
        ("D# major", "Eb major"),
        ("E flat Minor", "Eb minor"),
        ("C♯m", "C# minor"),
        ("a", "A major"),
    ],
)
def test_parsing_keys(text, name):
    assert str(Key.parse(text)) == name


@pytest.mark.parametrize(
    ("signature", "name"), [(None, "F# major"), (0, "F# major"), (6, "F# major"), (-6, "Gb major")]
)
def test_the_signature_settles_enharmonic_keys(signature, name):
    assert str(Key.from_index(12, signature)) == name
