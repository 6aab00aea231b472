"""The styles that MMA has installed, and the text that has it play chords in one of them."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.pitch import nearest_spelling, note_name
from harmonize.training.harmony.corpora.labelled import Label
from harmonize.training.harmony.pieces import RESOLUTION

# Intros, endings and fills play set phrases or fall silent; the others have no chords.
_NO_ACCOMPANIMENT = re.compile(r"intro|end(ing)?\d*[a-d]?$|fill|break|metronome|^none$", re.IGNORECASE)
_TIME_OR_GROOVE = re.compile(r"^\s*(?:Time\s+(\S+)|DefGroove\s+(\S+))", re.IGNORECASE | re.MULTILINE)
_PITCHED_TRACK = re.compile(r"^\s*(Begin\s+)?(Chord|Arpeggio|Plectrum)", re.IGNORECASE | re.MULTILINE)
# The scale's second, fourth, sixth and seventh: what each may be, the default first.
_FREE_DEGREES = ((2, 1), (5, 6), (9, 8), (10, 11))


class Style(NamedTuple):
    path: Path
    beats_per_bar: int
    grooves: tuple[str, ...]


def read_styles(library: Path) -> list[Style]:
    styles = []
    for path in sorted(library.rglob("*.mma")):
        text, time = path.read_text(encoding="latin-1"), "4"
        grooves: dict[int, list[str]] = {}
        for new_time, groove in _TIME_OR_GROOVE.findall(text) if _PITCHED_TRACK.search(text) else ():
            time = new_time.removesuffix("/4") or time
            if groove and time.isdigit() and not _NO_ACCOMPANIMENT.search(groove):
                grooves.setdefault(int(time), []).append(groove)
        styles += [Style(path, beats, tuple(names)) for beats, names in grooves.items()]
    return styles


class Script:
    """Pieces in one style, one after another. A marker stands at each one's start and end."""

    def __init__(self, style: Style, seed: int) -> None:
        self._beats = style.beats_per_bar
        self._lines = [f"RndSeed {seed}", f"Use {style.path}"]
        self._types: dict[str, str] = {}

    def add(self, labels: list[Label], grooves: dict[int, str]) -> None:
        """`grooves` gives the groove that starts in a bar."""
        beats = [label for label in labels for _ in range(label.start, label.end, RESOLUTION)]
        self._lines += [f"Groove {grooves[0]}", "z!", "MidiMark piece"]
        for number, first in enumerate(range(0, len(beats), self._beats)):
            if number in grooves:
                self._lines += [f"Groove {grooves[number]}", "AllTracks Drum Off"]
            bar = enumerate(beats[first : first + self._beats])
            starts = [(beat, label) for beat, label in bar if not beat or label.start == (first + beat) * RESOLUTION]
            self._lines.append(" ".join([f"{self._symbol(label)}@{beat + 1}" for beat, label in starts]))
        self._lines += ["MidiMark piece", "z!"]

    def __str__(self) -> str:
        definitions = [f"DefChord {name} {definition}" for definition, name in self._types.items()]
        return "\n".join([*definitions, *self._lines, ""])

    def _symbol(self, label: Label) -> str:
        if label.chord is None:
            return "z!"
        # Each chord is defined afresh: MMA's own table lacks some, and its scales take no notice of the key.
        name = self._types.setdefault(_definition(label.chord, label.key), f"h{len(self._types)}")
        root, bass = (note_name(nearest_spelling(note, -5)) for note in (label.chord.root, label.chord.bass))
        return root + name + (f"/{bass}" if bass != root else "")


@cache
def _definition(chord: Chord, key: Key | None) -> str:
    """The chord's tones, and the scale in which basses and arpeggios move."""
    tones = [(tone - chord.root) % 12 for tone in chord.all_pitch_classes]
    voicing = [0]
    for tone in tones[1:]:
        voicing.append(tone + 12 * (tone <= voicing[-1]))

    def preference(step: int) -> tuple[bool, ...]:
        note = (chord.root + step) % 12
        return note == chord.bass, step in tones, key is not None and key.has_pitch_class(note)

    second, fourth, sixth, seventh = (max(steps, key=preference) for steps in _FREE_DEGREES)
    scale = [0, second, tones[1], fourth, tones[min(2, len(tones) - 1)], sixth, seventh]
    # MMA counts on three tones, so a power chord doubles its root.
    return f"{tuple(voicing if len(voicing) > 2 else [*voicing, 12])[:8]} {tuple(scale)}"
