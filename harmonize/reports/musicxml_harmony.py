"""A chord symbol as MusicXML's `harmony` element."""

from functools import lru_cache

from harmonize.theory.kinds import EXTENSIONS, NO_FIFTH, REPLACE_THE_FIFTH
from harmonize.theory.pitch import note_name
from harmonize.theory.symbols import Symbol

NO_CHORD = '<harmony><root><root-step text="">C</root-step></root><kind text="N.C.">none</kind></harmony>'
# MusicXML's kinds: the basic one, and those that take in extensions, the fullest first.
_KINDS: dict[str, dict[tuple[str, ...], str]] = {
    "maj": {("6",): "major-sixth", (): "major"},
    "min": {("6",): "minor-sixth", ("7",): "major-minor", (): "minor"},
    "dim": {(): "diminished"},
    "aug": {("b7",): "augmented-seventh", (): "augmented"},
    **{
        kind: {("9", "11", "13"): f"{stem}-13th", ("9", "11"): f"{stem}-11th", ("9",): f"{stem}-ninth", (): seventh}
        for kind, stem, seventh in (
            ("7", "dominant", "dominant"),
            ("maj7", "major", "major-seventh"),
            ("min7", "minor", "minor-seventh"),
        )
    },
    "dim7": {(): "diminished-seventh"},
    "hdim7": {(): "half-diminished"},
    "sus2": {(): "suspended-second"},
    "sus4": {(): "suspended-fourth"},
    "5": {(): "power"},
}


def _note(tag: str, note: int) -> str:
    name = note_name(note)
    sharps = name.count("#") - name.count("b")
    alter = f"<{tag}-alter>{sharps}</{tag}-alter>" if sharps else ""
    return f"<{tag}><{tag}-step>{name[0]}</{tag}-step>{alter}</{tag}>"


def _degree(name: str) -> str:
    """An added degree is altered from that of a dominant chord, so a minor seventh is a plain 7."""
    if name == NO_FIFTH:
        value, alter, how = "5", 0, "subtract"
    else:
        value, how = name.lstrip("b#"), "alter" if name in REPLACE_THE_FIFTH else "add"
        alter = (EXTENSIONS[name] + 1) // 7 + (value == "7")
    return (
        f'<degree print-object="no"><degree-value>{value}</degree-value><degree-alter>{alter}</degree-alter>'
        f"<degree-type>{how}</degree-type></degree>"
    )


@lru_cache(maxsize=4096)
def harmony(symbol: Symbol) -> str:
    """The kind's text is the whole suffix, and the degrees tell a program the tones."""
    extensions = set(symbol.extensions)
    taken, kind = next((held, kind) for held, kind in _KINDS[symbol.kind].items() if set(held) <= extensions)
    degrees = "".join(_degree(name) for name in symbol.extensions if name not in taken)
    bass = _note("bass", symbol.bass) if symbol.has_slash else ""
    return f'<harmony>{_note("root", symbol.root)}<kind text="{symbol.suffix}">{kind}</kind>{bass}{degrees}</harmony>'
