"""The one table of chord kinds, and the degrees that can be added to them."""

from collections.abc import Iterable
from typing import NamedTuple

from harmonize.theory.pitch import pitch_class


class Kind(NamedTuple):
    tones: tuple[int, ...]  # from the root upwards in thirds, as steps on the line of fifths
    suffix: str = ""
    sign: str = ""  # after a Roman numeral
    # An augmented sixth's root lies this many fifths above its tonic. Its symbol is that of a dominant seventh
    # on the lowered sixth degree, with these changes.
    above_tonic: int | None = None
    as_seventh: tuple[str, ...] = ()

    @property
    def has_minor_third(self) -> bool:
        return -3 in self.tones

    @property
    def is_diminished(self) -> bool:
        return self.has_minor_third and -6 in self.tones


NO_FIFTH = "no5"
POWER = "5"
# Each name is also the kind's Harte shorthand.
KINDS = {
    "maj": Kind((0, 4, 1)),
    "min": Kind((0, -3, 1), "m"),
    "dim": Kind((0, -3, -6), "dim", "o"),
    "aug": Kind((0, 4, 8), "aug", "+"),
    "7": Kind((0, 4, 1, -2), "7"),
    "maj7": Kind((0, 4, 1, 5), "maj7"),
    "min7": Kind((0, -3, 1, -2), "m7"),
    "dim7": Kind((0, -3, -6, -9), "dim7", "o"),
    "hdim7": Kind((0, -3, -6, -2), "m7b5", "/o"),
    "sus2": Kind((0, 2, 1), "sus2"),
    "sus4": Kind((0, -1, 1), "sus4"),
    POWER: Kind((0, 1), "5"),
    "It": Kind((0, -10, -6), above_tonic=6, as_seventh=(NO_FIFTH,)),
    "Ger": Kind((0, -10, -6, -9), above_tonic=6),
    "Fr": Kind((0, 4, -6, -2), above_tonic=2, as_seventh=("b5",)),
}
INTERVALS = {name: tuple(map(pitch_class, kind.tones)) for name, kind in KINDS.items()}
QUALITIES = (*(name for name, kind in KINDS.items() if kind.above_tonic is None), "aug6")
# In the order that symbols list them, as steps on the line of fifths.
EXTENSIONS = {
    **{"6": 3, "b7": -2, "7": 5},
    **{"b9": -5, "9": 2, "#9": 9, "11": -1, "#11": 6, "13": 3, "b13": -4},
    **{"b5": -6, "#5": 8},
}
REPLACE_THE_FIFTH = ("b5", "#5", NO_FIFTH)


def spelled_tones(kind: str, extensions: tuple[str, ...] = ()) -> tuple[int, ...]:
    """Every tone above the root, as steps on the line of fifths."""
    tones = list(KINDS[kind].tones)
    fifths = [EXTENSIONS[name] for name in extensions if name in REPLACE_THE_FIFTH and name != NO_FIFTH]
    if fifths or NO_FIFTH in extensions:
        tones[2:3] = fifths
    return (*tones, *(EXTENSIONS[name] for name in extensions if name not in REPLACE_THE_FIFTH))


def classify(semitones: Iterable[int]) -> tuple[str, tuple[str, ...]] | None:
    """The kind and the extensions of these tones above a root; None where they make no chord."""
    tones = {0, *(tone % 12 for tone in semitones)}
    kind = _basic_kind(tones)
    if kind is None:
        return None
    has_seventh, lacks_fifth = bool(tones & {10, 11}) or kind == "dim7", 7 in set(INTERVALS[kind]) - tones
    names = {1: "b9", 2: "9", 3: "#9", 5: "11", 9: "13" if has_seventh else "6", 10: "b7", 11: "7"}
    names |= {6: "b5" if lacks_fifth else "#11", 8: "#5" if lacks_fifth else "b13"}
    added = {names.get(tone) for tone in tones - set(INTERVALS[kind])}
    return None if None in added else (kind, tuple(name for name in EXTENSIONS if name in added))


def _basic_kind(tones: set[int]) -> str | None:
    if 4 in tones:
        plain = "aug" if 8 in tones and 7 not in tones else "maj"
        return "7" if 10 in tones else "maj7" if 11 in tones else plain
    if 3 in tones and 6 in tones and 7 not in tones:
        return "hdim7" if 10 in tones else "dim7" if 9 in tones else "dim"
    if 3 in tones:
        return "min7" if 10 in tones else "min"
    return "sus4" if 5 in tones else "sus2" if 2 in tones else POWER if tones == {0, 7} else None
