"""Roman numerals, in RomanText that music21 reads back as the same pitches."""

from typing import NamedTuple

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.kinds import KINDS, POWER
from harmonize.theory.pitch import accidental, nearest_spelling

_DEGREES = ("I", "II", "III", "IV", "V", "VI", "VII")
_TRIAD_FIGURES, _SEVENTH_FIGURES = ("", "6", "64"), ("7", "65", "43", "42")
_NEAPOLITAN = -5
_FUNCTIONS = {
    **dict.fromkeys(("I", "i", "III", "iii", "VI", "vi"), "tonic"),
    **dict.fromkeys(("II", "ii", "IV", "iv", "bII", "bii", "N", "It", "Ger", "Fr"), "predominant"),
    **dict.fromkeys(("Cad", "V", "v", "vii"), "dominant"),
}


class Numeral(NamedTuple):
    degree: str  # `bVII`, or a name such as `Cad` or `Ger`
    sign: str = ""
    figures: str = ""
    suspended: str = ""  # the degree in place of the third, with its accidental
    raised_seventh: str = ""  # the accidental, where the scale's seventh is too low for the chord
    target: str = ""  # the degree that an applied chord is read against

    def __str__(self) -> str:
        suspended = f"[no3][add{self.suspended}]" if self.suspended else ""
        seventh = f"[{self.raised_seventh}7]" if self.raised_seventh else ""
        return self.degree + self.sign + self.figures + suspended + seventh + self._applied

    @property
    def plain(self) -> str:
        """For people to read: `Vsus4` and `IImaj7` in place of RomanText's brackets."""
        sign = "maj" if self.raised_seventh and self.degree[-1].isupper() else self.sign
        return self.degree + sign + self.figures + (self.suspended and f"sus{self.suspended[-1]}") + self._applied

    @property
    def function(self) -> str:
        """`tonic`, `predominant`, `dominant`, `applied` or `other`."""
        return "applied" if self.target else _FUNCTIONS.get(self.degree, "other")

    @property
    def _applied(self) -> str:
        return self.target and f"/{self.target}"


def spell_root(chord: Chord, key: Key) -> int:
    """Diminished chords lead upwards and so take sharps; others are borrowed from the flat side."""
    kind = KINDS[chord.kind]
    if kind.above_tonic is not None:
        return key.tonic + kind.above_tonic
    if kind.is_diminished:
        return nearest_spelling(chord.root, key.sharps - 1)
    # In minor, the chord a tritone away is the blues' lowered fifth, and Bbmaj7 in B spares A#maj7's double sharps.
    flatter = (not kind.has_minor_third) + (chord.kind == "maj7") if key.minor else 0
    return nearest_spelling(chord.root, key.tonic - 5 + kind.has_minor_third - flatter)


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


def _in_key(chord: Chord, root: int, key: Key) -> Numeral:
    if chord.kind == POWER:
        chord = chord._replace(kind="min" if key.allows((chord.root + 3) % 12) and not key.has(root + 4) else "maj")
    kind, inversion = KINDS[chord.kind], chord.inversion or 0
    figures = (_SEVENTH_FIGURES if len(kind.tones) == 4 else _TRIAD_FIGURES)[inversion]
    if chord.quality == "aug6":
        return Numeral(chord.kind, figures=figures or "53")
    if chord.kind == "maj" and root == key.tonic + _NEAPOLITAN and inversion == 1:
        return Numeral("N", figures=figures)
    degree = _degree(root, kind.has_minor_third, key)
    if chord.kind in ("sus2", "sus4"):
        return Numeral(degree, figures=figures, suspended=_alteration(root + kind.tones[1], key) + chord.kind[-1])
    raised = _alteration(root + kind.tones[-1], key)
    if chord.kind in ("maj7", "min7") and "#" in raised:
        return Numeral(degree, figures=figures, raised_seventh=raised)
    if chord.kind == "maj7":
        return Numeral(degree, "maj", figures)
    # A plain 7 takes the scale's seventh; `d` makes it a dominant seventh on any degree.
    dominant = "d" if chord.kind == "7" and not (key.has(root - 2) and key.has(root)) else ""
    return Numeral(degree, kind.sign or dominant, figures)


def numeral(chord: Chord, root: int, key: Key, local: Key, cadential: bool = False) -> Numeral:
    """`root` is spelled. `local` is the key that the chord is read in: `key` itself, or one from `applied_key`."""
    found = Numeral("Cad", figures="64") if cadential else _in_key(chord, root, local)
    return found if local == key else found._replace(target=_degree(local.tonic, local.minor, key))


def is_cadential(chord: Chord, following: Chord | None, local: Key) -> bool:
    """The tonic triad over its fifth, on its way to the dominant."""
    dominant = (local.pitch_class + 7) % 12
    return (
        chord[:3] == (local.pitch_class, "min" if local.minor else "maj", dominant)
        and following is not None
        and following.root == dominant
        and following.kind in ("maj", "7", "sus4", "aug")
    )


def leads_to(chord: Chord, tonic: int) -> bool:
    """Whether the chord is the dominant or the leading-tone chord of a pitch class."""
    above = (chord.root - tonic) % 12
    return (above == 7 and chord.kind in ("maj", "7", "aug")) or (above == 11 and KINDS[chord.kind].is_diminished)
