import random

import pytest

from harmonize.theory.kinds import classify
from harmonize.theory.symbol_reading import read_symbol
from harmonize.theory.symbols import Symbol


def test_reads_what_we_write():
    rng = random.Random(0)
    for _ in range(3000):
        chord = classify([*rng.sample(range(1, 12), rng.randint(1, 5)), *rng.choice([[7], [7], [6], [8]])])
        if chord is None:
            continue
        root = rng.randint(-8, 12)
        written = Symbol(root, *chord, rng.choice([root, rng.randint(-8, 12)]))
        read = read_symbol(str(written))
        assert str(read) == str(written)
        assert (read.root, read.kind, read.chord.bass) == (written.root, written.kind, written.chord.bass)
        implied = {"9"} if {"11", "13"} & set(written.extensions) else set()
        assert set(read.extensions) ^ set(written.extensions) <= implied


@pytest.mark.parametrize(
    ("usual", "typed"),
    [
        ("C", "CM Cmaj c Cmajor"),
        ("Cm", "Cmin C- Cmi cm CMin"),
        ("Cmaj7", "CM7 CΔ CΔ7 C^ C^7 CMaj7 Cma7 C(maj7)"),
        ("Cdim", "Co C° Cmb5 Cm(b5)"),
        ("Cdim7", "Co7 C°7 Cdim6"),
        ("Cm7b5", "Cø Cø7 Ch Ch7 C-7♭5 Cm7(b5) Cm7-5"),
        ("Caug", "C+ C(#5)"),
        ("C7#5", "C+7 Caug7 C7aug C7+5 C7(♯5)"),
        ("C7#9#5", "C7alt Calt C7#5#9 C7(#5,#9)"),
        ("Csus4", "Csus"),
        ("C7sus4", "C7sus Csus7 C7(sus4)"),
        ("Cadd9", "Cadd2 C2 C(9) C(add9)"),
        ("Cmadd9", "Cm(add9) C-add9"),
        ("C6/9", "C69 C6add9 C6(9) CM69"),
        ("Cm(maj7)", "CmMaj7 CmM7 C-Δ Cm/maj7 Cminmaj7"),
        ("C7(no5)", "C7no5 C7omit5"),
        ("C5", "C(no3)"),
        ("Bb6/9/D", "B♭69/D"),
        ("F#m7/C#", "f♯-7/c♯"),
    ],
)
def test_reads_what_musicians_type(usual, typed):
    assert {str(read_symbol(text)) for text in [usual, *typed.split()]} == {usual}


def test_eleven_and_thirteen_imply_a_ninth_unless_it_is_altered():
    extensions = [read_symbol(text).extensions for text in ("Cm11", "C13", "C13b9", "C7(13)")]
    assert extensions == [("9", "11"), ("9", "13"), ("b9", "13"), ("13",)]


@pytest.mark.parametrize("text", ["", "H7", "N.C.", "C8", "C/", "C/H", "C(", "C7+", "C4", "Cm5", "C7no3", "Chorus"])
def test_refuses_what_is_no_chord_or_ambiguous(text):
    with pytest.raises(ValueError, match="is not a chord symbol"):
        read_symbol(text)
