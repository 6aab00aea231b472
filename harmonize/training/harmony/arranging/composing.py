"""The styles of training music that are made on the fly."""

from random import Random

import numpy as np

from harmonize.harmony.vocabulary import KEY_FOREIGN
from harmonize.music.song import Song
from harmonize.training.harmony.arranging.band import play, play_riff
from harmonize.training.harmony.arranging.chart import Chart, Slot
from harmonize.training.harmony.arranging.progressions import make_loop, make_riff, make_sketch, take_from
from harmonize.training.harmony.corpora.labelled import Label
from harmonize.training.harmony.corpora.progressions import Progression
from harmonize.training.harmony.pieces import RESOLUTION

# `arranged` plays real progressions; without any, it falls back on sketches.
MADE_UP = ("arranged", "loops", "sketches", "riffs")
_JAZZ_SHARE = 0.45
_PASSAGE_BEATS, _CLEARLY_BETTER = 24, 0.9


class Composer:
    def __init__(self, progressions: list[Progression]) -> None:
        self._by_genre = {genre: [one for one in progressions if one.genre == genre] for genre in ("jazz", "rock")}

    def compose(self, style: str, beats: int, random: Random) -> tuple[Song, np.ndarray]:
        is_jazz = random.random() < _JAZZ_SHARE
        if style == "arranged" and (real := self._by_genre["jazz" if is_jazz else "rock"]):
            chart = take_from(_chart(random.choice(real)), beats, random)
            return play(chart, is_jazz, False, random)
        chart = {"loops": make_loop, "riffs": make_riff}.get(style, make_sketch)(beats, random)
        # The network treats all keys alike, but the players' registers do not.
        shift = random.randrange(12)
        slots = [
            Slot(*slot[:2], slot.chord.transposed(shift), slot.key and slot.key.transposed(shift))
            for slot in chart.slots
        ]
        if style == "riffs":
            return play_riff(chart._replace(slots=slots), random)
        return play(chart._replace(slots=slots), is_jazz and random.random() < 0.6, True, random)


def _chart(progression: Progression) -> Chart:
    """A rest belongs to the chord before it."""
    named = [(label.start / RESOLUTION, label.chord, label.key) for label in progression.labels if label.chord]
    ends = [*(start for start, _, _ in named[1:]), progression.labels[-1].end / RESOLUTION]
    slots = [Slot(start, end, chord, key) for (start, chord, key), end in zip(named, ends, strict=True) if end > start]
    return Chart(slots, progression.beats_per_bar)


def without_doubtful_keys(labels: list[Label], quarter: int = RESOLUTION) -> list[Label]:
    """A chart gives only the home key; that is no label for a passage that plainly stands in another."""
    keyed = [(row, label, label.chord, label.key) for row, label in enumerate(labels) if label.chord and label.key]
    if not keyed:
        return labels
    tones = np.array([[tone in chord.pitch_classes for tone in range(12)] for _, _, chord, _ in keyed], np.float32)
    start, end = np.array([label[:2] for _, label, _, _ in keyed]).T / quarter
    middle = (start + end)[:, None] / 2
    overlap = (np.minimum(end, middle + _PASSAGE_BEATS / 2) - np.maximum(start, middle - _PASSAGE_BEATS / 2)).clip(0)
    foreign = overlap @ tones @ KEY_FOREIGN.T / (overlap.sum(1, keepdims=True) + 1e-9)
    doubtful = foreign[range(len(keyed)), [key.index for *_, key in keyed]] > foreign.min(1) + _CLEARLY_BETTER
    rows = {row for (row, *_), is_doubtful in zip(keyed, doubtful, strict=True) if is_doubtful}
    return [label._replace(key=None) if row in rows else label for row, label in enumerate(labels)]
