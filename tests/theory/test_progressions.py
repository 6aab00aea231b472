"""Names that depend on the chords around."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harmonize.harmony.vocabulary import CHORDS
from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.pitch import parse_note, pitch_class
from harmonize.theory.progression import name_chords, settle_twins
from harmonize.theory.symbol_reading import read_symbol
from tests.theory.test_names import KEYS


def names(key, chords, guesses=None):
    chords = settle_twins([read_symbol(chord).chord if isinstance(chord, str) else chord for chord in chords])
    guesses = guesses and [pitch_class(parse_note(name)) for name in guesses.split()]
    return name_chords(chords, [Key.parse(key)] * len(chords), guesses)


@pytest.mark.parametrize(
    ("key", "chords", "guesses", "numerals"),
    [
        ("C", "C Bb F C", "C F F C", "I bVII IV I"),
        ("C", "C7", "F", "Id7"),
        ("C", "C7 F7 C7 G7", "F C F C", "Id7 IVd7 Id7 V7"),
        ("C", "C C7 F G C", None, "I V7/IV IV V I"),
        ("Cm", "Cm Fm G C", "C C C F", "i iv V I"),
        ("C", "C Em7b5 A7 Dm7 G7", None, "I ii/o7/ii V7/ii ii7 V7"),
        ("C", "C D F C", None, "I II IV I"),
        ("C", "C E7 F", None, "I V7/vi IV"),
        ("C", "F F#dim7 C/G G", None, "IV viio7/V Cad64 V"),
        ("D dorian", "Dm7 G7 Dm7", "D C D", "i7 IV7 i7"),
        ("C", "Am D7 G", "G G G", "ii/V V7/V V"),
        ("C", "C C#maj7 G", "C D C", "I bIImaj7 V"),
        ("C", "Am7/C G/D Am7/C", None, "vi65 V64 I"),
    ],
)
def test_numerals(key, chords, guesses, numerals):
    assert " ".join(str(named.numeral) for named in names(key, chords.split(), guesses)) == numerals


@pytest.mark.parametrize(
    ("key", "chords", "symbols"),
    [
        ("F", ["Gm7", "F#7", "Fmaj7"], "Gm7 Gb7 Fmaj7"),
        ("C", ["Gm7", "F#7", "F", "Gb7", "B7"], "Gm7 Gb7 F F#7 B7"),
        ("C", ["F", "Cdim7/F#", "C/G"], "F F#dim7 C/G"),
        ("C", ["C/E", "D#dim7", "Dm7"], "C/E Ebdim7 Dm7"),
        ("C", ["C6", Chord(2, "Fr", 2), "Dm7"], "C6 D7b5 Dm7"),
        ("Cm", ["Cm", Chord(6, "Ger", 8), "Cm"], "Cm Ab7 Cm"),
        ("Em", ["E5", "D5", "Db5", "C5"], "E5 D5 C#5 C5"),
        ("Bm", ["Bm", "E#/B#", "C", "Bm"], "Bm F/C C Bm"),
        ("Eb", ["Fm7", "Fb7", "Ebmaj7", "B"], "Fm7 E7 Ebmaj7 Cb"),
        ("F#m", ["F#m", "Fdim7", "F#m"], "F#m E#dim7 F#m"),
        ("Bm", ["A7", "A#maj7", "A"], "A7 Bbmaj7 A"),
    ],
)
def test_symbols(key, chords, symbols):
    assert " ".join(str(named.symbol) for named in names(key, chords)) == symbols


def test_an_augmented_sixth_needs_its_dominant_and_a_classical_setting():
    sixth = Chord(6, "Ger", 8)
    settings = (["Cm", sixth, "G"], ["Cm", sixth, "Eb"], ["Cm7", sixth, "G7b9"])
    assert [str(names("Cm", chords)[1].numeral) for chords in settings] == ["Ger65", "VId7", "VId7"]


@given(st.sampled_from(KEYS), st.lists(st.tuples(st.sampled_from(CHORDS), st.integers(0, 11)), min_size=1, max_size=6))
def test_whatever_a_model_guesses_no_numeral_is_far_fetched(key, steps):
    chords = settle_twins([chord for chord, _ in steps])
    for (before, _), named in zip(
        steps, name_chords(chords, [key] * len(chords), [guess for _, guess in steps]), strict=True
    ):
        assert {*named.chord.all_pitch_classes, (named.chord.root + 7) % 12} >= set(before.pitch_classes)
        assert not (named.numeral.target and re.search("##|bb|#7|^#", str(named.numeral)))
