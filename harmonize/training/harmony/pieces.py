"""A song with its labels, which is where every importer ends."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from harmonize.evaluation.harmony_metrics import tone_bits
from harmonize.harmony.vocabulary import CHORDS, TODAY, UNKNOWN, chord_class
from harmonize.music.song import Song
from harmonize.theory.chord import Chord
from harmonize.theory.kinds import classify
from harmonize.theory.progression import applied_tonics
from harmonize.training.harmony.corpora.labelled import Label

RESOLUTION = 480
# Times are ticks, and `tones` has a bit for each pitch class of the whole chord.
# A label that a corpus does not give is UNKNOWN, and its loss is masked.
LABEL = np.dtype([("start", "i8"), ("end", "i8"), *((name, "i2") for name in ("key", "tonicized", "chord", "tones"))])
# Before the name of a user's own set, so that it is never taken for a style of ours.
OWN = "./"
_TONES = (*(tone_bits(chord.pitch_classes) for chord in CHORDS), UNKNOWN)


@dataclass(frozen=True)
class Piece:
    name: str
    style: str  # classical, rock, jazz and so on, or OWN and the name of a set
    split: str
    song: Song
    labels: np.ndarray


def make_labels(rows: Iterable[tuple[int, ...]]) -> np.ndarray:
    """Labels in time order, with equal neighbours joined. A row without `tones` gets those of its basic chord."""
    joined: list[tuple[int, ...]] = []
    for start, end, key, tonicized, chord, *tones in sorted(rows):
        label = (key, tonicized, chord, *(tones or [_TONES[chord] if chord < len(CHORDS) else UNKNOWN]))
        if joined and joined[-1][1] >= start and joined[-1][2:] == label:
            start = joined.pop()[0]
        if end > start:
            joined.append((start, end, *label))
    return np.array(joined, LABEL)


def labels_of(labels: list[Label]) -> np.ndarray:
    """Lead sheets name no applied chords, so those are found by rule."""
    chords = [label.chord and TODAY.nearest(label.chord) for label in labels]
    keyed = {
        row: (chord, label.key)
        for row, (chord, label) in enumerate(zip(chords, labels, strict=True))
        if chord and label.key
    }
    tonics = dict(
        zip(
            keyed,
            applied_tonics([chord for chord, _ in keyed.values()], [key for _, key in keyed.values()]),
            strict=True,
        )
    )
    return make_labels(
        (
            *(start, end, key.index if key else UNKNOWN, tonics.get(row, UNKNOWN)),
            *((chord_class(*chord[:3]), tone_bits(chord.all_pitch_classes)) if chord else (UNKNOWN, UNKNOWN)),
        )
        for row, ((start, end, key, _), chord) in enumerate(zip(labels, chords, strict=True))
    )


def chords_of(labels: np.ndarray) -> list[Chord | None]:
    """With their extensions."""
    return [
        None if chord == UNKNOWN else _whole_chord(chord, tones) for chord, tones in labels[["chord", "tones"]].tolist()
    ]


@cache
def _whole_chord(index: int, tones: int) -> Chord:
    chord = CHORDS[index]
    found = tones != UNKNOWN and classify(tone - chord.root for tone in range(12) if tones >> tone & 1)
    return chord._replace(extensions=found[1]) if found and found[0] == chord.kind else chord


def labels_at(labels: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    found = labels.take(np.maximum(np.searchsorted(labels["start"], ticks, side="right") - 1, 0))
    outside = (ticks < found["start"]) | (ticks >= found["end"])
    for name in ("key", "tonicized", "chord", "tones"):
        found[name][outside] = UNKNOWN
    return found


def retimed(spans: np.ndarray, move: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Notes or labels with every time passed through `move`."""
    moved = spans.copy()
    for name in {"start", "end", "release"}.intersection(spans.dtype.names or ()):
        moved[name] = move(spans[name])
    return moved
