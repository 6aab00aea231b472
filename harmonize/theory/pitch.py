"""Spelled notes as steps on the line of fifths: F is -1, C is 0, G is 1, and a sharp adds 7."""

import re

_LETTERS = "FCGDAEB"
_NAME = re.compile(r"([A-Ga-g])(#*|b*)")
_FLATTEST, _SHARPEST = -8, 12  # Fb and B#


def pitch_class(fifths: int) -> int:
    return fifths * 7 % 12


def nearest_spelling(semitones: int, flattest: int) -> int:
    """The spelling of a pitch class among the twelve steps from `flattest` upwards."""
    return (semitones * 7 - flattest) % 12 + flattest


def accidental(sharps: int) -> str:
    return "#" * sharps + "b" * -sharps


def plain_spelling(fifths: int) -> int:
    """The same pitch without a double sharp or flat."""
    while not _FLATTEST <= fifths <= _SHARPEST:
        fifths += 12 if fifths < 0 else -12
    return fifths


def note_name(fifths: int) -> str:
    sharps, letter = divmod(plain_spelling(fifths) + 1, 7)
    return _LETTERS[letter] + accidental(sharps)


def parse_note(name: str) -> int:
    match = _NAME.fullmatch(name)
    if not match:
        raise ValueError(f"{name!r} is not a note name")
    return _LETTERS.index(match[1].upper()) - 1 + 7 * (match[2].count("#") - match[2].count("b"))
