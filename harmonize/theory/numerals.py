"""Roman numerals in RomanText, written so that music21 reads them back as the same pitches."""

import re

from harmonize.theory.chord import AUGMENTED_SIXTH_ROOTS, Chord
from harmonize.theory.key import Key
from harmonize.theory.pitch import accidental, nearest_spelling, pitch_class

_DEGREES = ("I", "II", "III", "IV", "V", "VI", "VII")
_LOWER_CASE = ("min", "min7", "dim", "dim7", "hdim7")
_DIMINISHED = ("dim", "dim7", "hdim7")
_SIGNS = {"dim": "o", "dim7": "o", "hdim7": "/o", "aug": "+"}
_TRIAD_FIGURES, _SEVENTH_FIGURES = ("", "6", "64"), ("7", "65", "43", "42")
_NEAPOLITAN = -5


def spell_root(chord: Chord, key: Key) -> int:
    """Diminished chords lead upwards and so take sharps; others are borrowed from the flat side."""
    if chord.kind in AUGMENTED_SIXTH_ROOTS:
        return key.tonic + AUGMENTED_SIXTH_ROOTS[chord.kind]
    flattest = -1 if chord.kind in _DIMINISHED else -5
    return nearest_spelling(chord.root, key.tonic + flattest - (3 if key.minor and flattest == -1 else 0))


def applied_key(tonicized: int, key: Key) -> Key:
    """The key of the triad on a degree, in the mode that the home scale gives it."""
    tonic = nearest_spelling(tonicized, key.tonic - 5)
    if tonic == key.tonic:
        return key
    is_dominant = tonic == key.tonic + 1
    return Key(tonic, not is_dominant and key.has(tonic) and key.has(tonic - 3))


def _degree(root: int, lower_case: bool, key: Key) -> str:
    step = (root - key.tonic) * 4 % 7
    sharps = (root - key.sharps + 1) // 7
    if key.minor and step >= 5 and lower_case:
        # Lower case on the sixth and seventh of a minor key already means the raised degree.
        sharps -= 1
    return accidental(sharps) + (_DEGREES[step].lower() if lower_case else _DEGREES[step])


def _alteration(note: int, key: Key) -> str:
    return accidental((note - key.sharps + 1) // 7)


def _figure(chord: Chord, key: Key) -> str:
    root, inversion = spell_root(chord, key), chord.inversion or 0
    figures = _SEVENTH_FIGURES if len(chord.pitch_classes) == 4 else _TRIAD_FIGURES
    if chord.quality == "aug6":
        return chord.kind + (figures[inversion] or "53")
    if chord.kind == "maj" and root == key.tonic + _NEAPOLITAN and inversion == 1:
        return "N6"
    degree = _degree(root, chord.kind in _LOWER_CASE, key)
    if chord.kind in ("sus2", "sus4"):
        added = root + (2 if chord.kind == "sus2" else -1)
        return f"{degree}{figures[inversion]}[no3][add{_alteration(added, key)}{chord.kind[-1]}]"
    # Where the scale's seventh is too low for the chord, a bracket raises it.
    raised = _alteration(root + (5 if chord.kind == "maj7" else -2), key)
    if chord.kind in ("maj7", "min7") and "#" in raised:
        return f"{degree}{figures[inversion]}[{raised}7]"
    if chord.kind == "maj7":
        return f"{degree}maj{figures[inversion]}"
    # A plain 7 takes the scale's seventh; `d` makes it a dominant seventh on any degree.
    dominant = "d" if chord.kind == "7" and not (key.has(root - 2) and key.has(root)) else ""
    return degree + _SIGNS.get(chord.kind, dominant) + figures[inversion]


def numeral(chord: Chord, key: Key, local: Key, cadential: bool = False) -> str:
    """`local` is the key that the chord is read in: `key` itself, or one from `applied_key`."""
    figure = "Cad64" if cadential else _figure(chord, local)
    return figure if local == key else f"{figure}/{_degree(local.tonic, local.minor, key)}"


def plain_numeral(roman: str) -> str:
    """For people to read: `Vsus4` and `IImaj7` in place of RomanText's brackets."""
    roman = re.sub(r"\[no3]\[add[#b]*(\d)]", r"sus\1", roman)
    roman = re.sub(r"(?<=[IV])(\d+)\[#+7]", r"maj\1", roman)
    return re.sub(r"\[#+7]", "", roman)


def is_cadential(chord: Chord, following: Chord | None, local: Key) -> bool:
    """The tonic triad over its fifth, on its way to the dominant."""
    tonic = pitch_class(local.tonic)
    dominant = (tonic + 7) % 12
    return (
        chord == Chord(tonic, "min" if local.minor else "maj", dominant)
        and following is not None
        and following.root == dominant
        and following.kind in ("maj", "7", "sus4", "aug")
    )


def leads_to(chord: Chord, tonic: int) -> bool:
    """Whether the chord is the dominant or the leading-tone chord of a pitch class."""
    above = (chord.root - tonic) % 12
    return (above == 7 and chord.kind in ("maj", "7", "aug")) or (above == 11 and chord.kind in _DIMINISHED)


def harmonic_function(roman: str) -> str:
    """`tonic`, `predominant`, `dominant`, `applied` or `other`."""
    figure, *targets = roman.replace("/o", "o").split("/")
    degree = re.findall(r"Cad|It|Ger|Fr|N|[#b]*[IViv]+", figure)[0]
    if targets:
        return "applied"
    if degree in ("Cad", "V", "v", "vii"):
        return "dominant"
    if degree.upper() in ("II", "IV", "BII", "N", "IT", "GER", "FR"):
        return "predominant"
    return "tonic" if degree.upper() in ("I", "III", "VI") else "other"
