"""A chord as a lead sheet writes it: spelled, with its symbol and its Harte label."""

from typing import NamedTuple

from harmonize.theory.chord import Chord
from harmonize.theory.kinds import KINDS, NO_FIFTH, REPLACE_THE_FIFTH, spelled_tones
from harmonize.theory.pitch import accidental, note_name, pitch_class

# A basic kind and the extensions that one Harte shorthand takes in, the longest first.
_HARTE_SHORTHANDS = (
    ("min7", ("9", "11"), "min11"),
    ("7", ("9",), "9"),
    ("maj7", ("9",), "maj9"),
    ("min7", ("9",), "min9"),
    ("maj", ("6",), "maj6"),
    ("min", ("6",), "min6"),
    ("min", ("7",), "minmaj7"),
)


class Symbol(NamedTuple):
    """The root and the bass are steps on the line of fifths."""

    root: int
    kind: str  # a key of KINDS, but no augmented sixth
    extensions: tuple[str, ...]
    bass: int

    @property
    def tones(self) -> tuple[int, ...]:
        """From the root up, spelled."""
        return tuple(self.root + tone for tone in spelled_tones(self.kind, self.extensions))

    @property
    def chord(self) -> Chord:
        extensions = tuple(name for name in self.extensions if name != NO_FIFTH)
        return Chord(pitch_class(self.root), self.kind, pitch_class(self.bass), extensions)

    @property
    def has_slash(self) -> bool:
        return pitch_class(self.bass) != pitch_class(self.root)

    @property
    def suffix(self) -> str:
        return _suffix(self.kind, self.extensions)

    @property
    def harte(self) -> str:
        lowest = next((tone for tone in self.tones if pitch_class(tone) == pitch_class(self.bass)), self.bass)
        bass = f"/{_harte_degree(lowest - self.root)}" if self.has_slash else ""
        return f"{note_name(self.root)}:{_harte_quality(self.kind, self.extensions)}{bass}"

    def __str__(self) -> str:
        return note_name(self.root) + self.suffix + (f"/{note_name(self.bass)}" if self.has_slash else "")


def _suffix(kind: str, extensions: tuple[str, ...]) -> str:
    left = list(extensions)

    def take(name: str) -> bool:
        found = name in left
        if found:
            left.remove(name)
        return found

    def top() -> str:
        """One number stands for the seventh and the plain extensions up to it."""
        highest = "13" if take("13") else "11" if take("11") else ""
        return "9" if take("9") and not highest else highest or "7"

    text = KINDS[kind].suffix
    is_suspended = text.startswith("sus")
    if kind in ("7", "maj7", "min7", "hdim7"):
        text = text.replace("7", top())
    elif kind in ("maj", "min") and take("6"):
        text += "6/9" if take("9") else "6"
    elif is_suspended and take("b7"):
        text = top() + text
    elif is_suspended and take("7"):
        text = f"maj{top()}{text}"
    elif take("7"):
        text += "(maj7)" if kind == "dim7" else f"(maj{top()})"
    elif take("b7"):
        text += "7"
    has_number = text[-1:].isdigit() and kind != "sus2"
    for name in left:
        # Straight after a letter, an accidental would read as part of the root.
        plain = has_number and name[0] in "b#"
        text += name if plain else f"({name})" if name in REPLACE_THE_FIFTH else f"add{name}"
    return text


def _harte_quality(kind: str, extensions: tuple[str, ...]) -> str:
    if (kind, extensions) == ("7", ("b5",)):
        return "(3,b5,b7)"
    taken, shorthand = next(
        ((held, name) for basic, held, name in _HARTE_SHORTHANDS if basic == kind and set(held) <= set(extensions)),
        ((), kind),
    )
    degrees = ["*5"] * any(name in REPLACE_THE_FIFTH for name in extensions)
    degrees += [name for name in extensions if name not in (*taken, NO_FIFTH)]
    return f"{shorthand}({','.join(degrees)})" if degrees else shorthand


def _harte_degree(fifths: int) -> str:
    return accidental((fifths + 1) // 7) + str(fifths * 4 % 7 + 1)
