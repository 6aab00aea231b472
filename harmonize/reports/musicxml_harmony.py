"""A chord symbol as MusicXML's `harmony` element."""

from functools import lru_cache

from harmonize.theory.kinds import NO_FIFTH, REPLACE_THE_FIFTH
from harmonize.theory.pitch import note_name
from harmonize.theory.symbols import Symbol

# MuseScore 3 would print the root that the schema asks for, so the words are a direction and this is hidden.
NO_CHORD = (
    '<harmony print-object="no"><root><root-step text="">C</root-step></root><kind text="N.C.">none</kind></harmony>'
)
_BASIC = {
    "maj": "major",
    "min": "minor",
    "dim": "diminished",
    "aug": "augmented",
    "7": "dominant",
    "maj7": "major-seventh",
    "min7": "minor-seventh",
    "dim7": "diminished-seventh",
    "hdim7": "half-diminished",
    "sus2": "suspended-second",
    "sus4": "suspended-fourth",
    "5": "power",
}
_WITH_ONE_MORE = {
    ("maj", "6"): "major-sixth",
    ("min", "6"): "minor-sixth",
    ("min", "7"): "major-minor",
    ("aug", "b7"): "augmented-seventh",
}
_STACKED = {"7": "dominant", "maj7": "major", "min7": "minor"}
_STACK = {"9": "ninth", "11": "11th", "13": "13th"}
_IN_THE_STACK = ("b9", "#9", "#11")


def _note(tag: str, note: int) -> str:
    name = note_name(note)
    sharps = name.count("#") - name.count("b")
    alter = f"<{tag}-alter>{sharps}</{tag}-alter>" if sharps else ""
    return f"<{tag}><{tag}-step>{name[0]}</{tag}-step>{alter}</{tag}>"


def _degree(name: str, how: str) -> str:
    """An added degree is altered from that of a dominant chord, so a minor seventh is a plain 7."""
    value = name.lstrip("b#")
    alter = name.count("#") - name.count("b") + (value == "7")
    return (
        f'<degree print-object="no"><degree-value>{value}</degree-value><degree-alter>{alter}</degree-alter>'
        f"<degree-type>{how}</degree-type></degree>"
    )


def _kind_and_degrees(kind: str, extensions: tuple[str, ...]) -> tuple[str, list[tuple[str, str]]]:
    left, changes = list(extensions), []
    if kind.startswith("sus") and (seventh := next((name for name in ("b7", "7") if name in left), None)):
        # Programs disagree on which seventh an added 7 is, but not on a seventh chord with its third replaced.
        left.remove(seventh)
        changes, kind = [("3", "subtract"), (kind[-1], "add")], "7" if seventh == "b7" else "maj7"
    written = _BASIC[kind]
    if kind in _STACKED and (stacked := [name for name in _STACK if name in left]):
        written = f"{_STACKED[kind]}-{_STACK[stacked[-1]]}"
        # As in a symbol, the top number stands for the stack below it, which an altered degree then changes.
        altered = [name for name in left if name in _IN_THE_STACK and int(name[1:]) < int(stacked[-1])]
        changes += [(name, "alter") for name in altered]
        left = [name for name in left if name not in (*stacked, *altered)]
    elif taken := next((name for name in left if (kind, name) in _WITH_ONE_MORE), None):
        written = _WITH_ONE_MORE[kind, taken]
        left.remove(taken)
    for name in left:
        changes.append(
            ("5", "subtract") if name == NO_FIFTH else (name, "alter" if name in REPLACE_THE_FIFTH else "add")
        )
    return written, changes


@lru_cache(maxsize=4096)
def harmony(symbol: Symbol) -> str:
    """The kind's text is the whole suffix, and the degrees tell a program the tones."""
    kind, changes = _kind_and_degrees(symbol.kind, symbol.extensions)
    degrees = "".join(_degree(*change) for change in changes)
    bass = _note("bass", symbol.bass) if symbol.has_slash else ""
    return f'<harmony>{_note("root", symbol.root)}<kind text="{symbol.suffix}">{kind}</kind>{bass}{degrees}</harmony>'
