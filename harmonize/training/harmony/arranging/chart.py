"""A progression on its beats, which is what the players read."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from harmonize.theory.chord import Chord
from harmonize.theory.key import MODES, Key
from harmonize.theory.kinds import KINDS

# A start and an end in beats, and a pitch.
Note = tuple[float, float, int]


class Slot(NamedTuple):
    start: float
    end: float
    chord: Chord
    key: Key | None

    @property
    def scale(self) -> tuple[int, ...]:
        return _scale(self.chord, self.key)


class Chart(NamedTuple):
    slots: list[Slot]
    bar: int  # beats


class Stroke(NamedTuple):
    start: float
    end: float  # where the next one begins, or the chord ends
    row: int  # of its slot
    count: int  # type: ignore[assignment]  # of the strokes before it in that slot


def laid_out(steps: Iterable[tuple[float, Chord, Key | None]]) -> list[Slot]:
    """From lengths in beats."""
    slots, now = [], 0.0
    for beats, chord, key in steps:
        slots.append(Slot(now, now + beats, chord, key))
        now += beats
    return slots


def strokes(chart: Chart, pattern: list[float], bars: int = 1, on_change: bool = True) -> Iterator[Stroke]:
    """A rhythm that repeats every few bars, and may also strike where each chord begins."""
    period = chart.bar * bars
    for row, slot in enumerate(chart.slots):
        cycles = range(int(slot.start // period), int(slot.end // period) + 1)
        times = [time for cycle in cycles for at in pattern if slot.start <= (time := cycle * period + at) < slot.end]
        if not times or (on_change and times[0] > slot.start):
            times.insert(0, slot.start)
        yield from map(Stroke, times, [*times[1:], slot.end], [row] * len(times), range(len(times)), strict=True)


def pulse(bar: int, step: float) -> list[float]:
    return [step * count for count in range(max(round(bar / step), 1))]


def rhythm(beats: int, step: float, density: float, random: Random) -> list[float]:
    """Likelier on the beats than between them."""
    return [at for at in pulse(beats, step) if random.random() < density * (1.3 if at % 1 == 0 else 0.8)] or [0.0]


def above(floor: int, pitch_class: int) -> int:
    return floor + (pitch_class - floor) % 12


def nearest(pitch: int, pitch_class: int) -> int:
    return above(pitch - 6, pitch_class)


def scale_step(pitch: int, scale: tuple[int, ...], direction: int) -> int:
    return next((pitch + gap * direction for gap in (1, 2, 3) if (pitch + gap * direction) % 12 in scale), pitch)


@lru_cache(maxsize=65536)
def _scale(chord: Chord, key: Key | None) -> tuple[int, ...]:
    """The key's scale, with the chord's own tones in place of their neighbours."""
    key = key or Key.from_index(2 * chord.root + KINDS[chord.kind].has_minor_third)
    plain = Key(key.tonic + (MODES[key.mode][1] if key.mode else 0), key.minor)
    tones = set(chord.all_pitch_classes)
    scale = set(filter(plain.has_pitch_class, range(12)))
    for tone in tones - scale:
        is_raised = (tone * 7 - plain.sharps - 6) % 12 < 3
        scale.discard((tone + (-1 if is_raised else 1)) % 12)
    return tuple(sorted(scale | tones))
