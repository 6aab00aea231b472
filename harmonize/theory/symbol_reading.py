"""Chord symbols as people type them."""

import re

from harmonize.theory.kinds import EXTENSIONS, KINDS, NO_FIFTH, POWER, classify
from harmonize.theory.pitch import parse_note, pitch_class
from harmonize.theory.symbols import Symbol

_PLAIN = str.maketrans("♭♯\u2212\u2013∆△Δ°ºøØ", "b#--^^^oohh", " \t\u00a0")
_NOTE = r"[A-Ga-g](?:##?|bb?)?"
_SYMBOL = re.compile(rf"({_NOTE})(.*?)(?:/({_NOTE}))?")
_MAJOR = r"(?:(?i:major|maj|ma(?=\d))|M|\^)"
_HEAD = re.compile(
    r"(?:(?P<minor>(?i:minor|min|mi)|m(?!aj|a\d)|-)|(?P<dim>(?i:dim)|o(?!mit))|(?P<half>h))?"
    r"(?P<aug>(?i:aug)|\+)?"
    r"(?P<sus>(?i:sus)(?=7|9|13))?"
    rf"(?:[(/]?(?P<major>{_MAJOR}))?"
    r"(?P<top>6|7|9|11|13)?"
)
_CHANGE = re.compile(
    rf"[(),/]|(?P<major>{_MAJOR}7)|(?i:(?P<sus>sus(?:24|2|4)?)|(?P<word>alt|aug)|(?:no|omit)(?P<without>[35]))"
    r"|(?P<add>(?i:add))?(?P<degree>[-+b#]?(?:1[013]|[245679]))"
)
_SYNONYMS = {"2": "9", "b2": "b9", "#2": "#9", "b10": "#9", "4": "11", "#4": "#11", "b6": "b13", "13": "6"}
# The degrees that decide a chord's kind, as steps on the line of fifths.
_BASIC = {"3": 4, "b3": -3, "sus2": 2, "sus4": -1, "5": 1, "b5": -6, "#5": 8, "bb7": -9, "b7": -2, "7": 5}
_THIRDS = {"3", "b3"}


def read_symbol(text: str) -> Symbol:
    """A written 11 or 13 implies the ninth, and `alt` is read as 7#5#9."""
    match = _SYMBOL.fullmatch(text.strip().translate(_PLAIN))
    degrees = _degrees(match[2]) if match else None
    chord = _kind_and_extensions(degrees) if degrees else None
    if not match or not chord:
        raise ValueError(f"{text[:40]!r} is not a chord symbol; write one like C, F#m7, Bb7b9 or G/B")
    return Symbol(parse_note(match[1]), *chord, parse_note(match[3] or match[1]))


def _degrees(suffix: str) -> set[str] | None:
    if suffix == POWER:
        return {"5"}
    if suffix == "2":
        return {"3", "5", "9"}
    head = _HEAD.match(suffix)
    # A bare 4 is sus4 to some and add4 to others.
    if head is None or suffix == "4" or suffix.endswith(("/", "(", ",")):
        return None
    degrees, position = _head_degrees(head), head.end()
    while position < len(suffix):
        change = _CHANGE.match(suffix, position)
        if not change or not _apply(change, degrees):
            return None
        position = change.end()
    if head["top"] in ("11", "13") and not degrees & {"b9", "#9", "sus2"}:
        degrees.add("9")
    return degrees


def _head_degrees(head: re.Match[str]) -> set[str]:
    diminished, top = head["dim"] or head["half"], head["top"]
    third = "sus4" if head["sus"] else "b3" if head["minor"] or diminished else "3"
    degrees = {third, "b5" if diminished else "#5" if head["aug"] else "5"}
    if top not in (None, "6") or head["half"] or (head["major"] == "^" and not top):
        degrees.add("7" if head["major"] else "bb7" if head["dim"] else "b7")
    if top not in (None, "7"):
        degrees.add(_SYNONYMS.get(top, top))
    return degrees


def _apply(change: re.Match[str], degrees: set[str]) -> bool:
    """False where the change names no degree."""
    if change["major"]:
        degrees.add("7")
    elif change["sus"]:
        degrees -= _THIRDS
        degrees |= {"2": {"sus2"}, "24": {"sus4", "9"}}.get(change["sus"][3:], {"sus4"})
    elif change["word"]:
        degrees.discard("5")
        degrees |= {"b7", "#5", "#9"} if change["word"].lower() == "alt" else {"#5"}
    elif change["without"]:
        degrees -= _THIRDS if change["without"] == "3" else {"5"}
    elif change["degree"]:
        name = change["degree"].replace("-", "b").replace("+", "#")
        name = "b7" if name == "7" and not change["add"] else _SYNONYMS.get(name, name)
        if name in ("b5", "#5"):
            degrees.discard("5")
        degrees.add(name)
        return name in EXTENSIONS
    return True


def _kind_and_extensions(degrees: set[str]) -> tuple[str, tuple[str, ...]] | None:
    if "9" in degrees and not degrees & {*_THIRDS, "sus2", "sus4"}:
        degrees = degrees - {"9"} | {"sus2"}
    if {"b3", "b5", "6"} <= degrees and not degrees & {"b7", "bb7"}:
        degrees = degrees - {"6"} | {"bb7"}
    basic = classify(pitch_class(_BASIC[name]) for name in degrees & _BASIC.keys())
    if basic is None:
        return None
    kind, names = basic[0], {*basic[1], *(degrees - _BASIC.keys())}
    if "6" in names and degrees & {"bb7", "b7", "7"}:
        names = names - {"6"} | {"13"}
    held = KINDS[kind].tones
    extensions = tuple(name for name, tone in EXTENSIONS.items() if name in names and tone not in held)
    return kind, extensions if degrees & {"5", "b5", "#5"} else (*extensions, NO_FIFTH)
