"""Short takes of the kind that a songwriter records: a few chords in one plain figure. No corpus has them."""

import numpy as np

from harmonize.beats.onsets import Playing
from harmonize.training.beats.pieces import DOWNBEAT, OTHER_BEAT, Piece

_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_DEGREE_SHARES = np.array([5, 2, 1, 4, 4, 3, 0.2]) / 19.2
# For each meter as (beats, steps in a beat): its share, the bass figures, and the figures above. A character is a
# step: `x` strikes the bass or the whole chord, a digit one tone of it, `-` holds and `.` rests.
_FIGURES = {
    (4, 2): (
        0.5,
        ["x-------"] * 4
        + ["x---x---", "x---2---", "x-x-x-x-", "x--x--x-", "x--xx---", "x.1.2.1.", "xxxxxxxx", "x-..2-.."],
        ["x-x-x-x-"] * 3
        + ["x-------", "x---x---", "..x-..x-", "..x-x-x-", "xxxxxxxx", "x--x--x-", "x-xx-xxx", ".x.x.x.x", "x--x----"]
        + ["01230123", "01232121", "02120212", ".0123210", "0-1-2-1-", "0-1-2-3-", "..0-1-2-"],
    ),
    (4, 4): (
        0.1,
        ["x---------------", "x-------x-------", "x-----x-x-------", "x--x--x-x--x--x-"],
        ["0123012301230123", "0212021202120212", "x--x--x-x-x-x---", "x---x-xx-xx-x-xx", "0123432101234321"],
    ),
    (3, 2): (
        0.27,
        ["x-----"] * 3 + ["x-....", "x---2-"],
        ["..x-x-"] * 2 + ["x-x-x-"] * 2 + ["0-1-2-", "..0-1-", "x---x-", "x-xxx-", "x-xxxx", "0-1232", "010203"],
    ),
    (2, 3): (0.08, ["x-----", "x--x--", "x--2--"], ["012012", "012321", ".xx.xx", "x-xx-x", "xxxxxx"]),
    (4, 3): (0.05, ["x--1--2--1--", "x-xx-xx-xx-x", "x-----x-----"], ["x-xx-xx-xx-x", "x----x------", "012012012012"]),
}


def make_exercise(rng: np.random.Generator) -> Piece:
    meters = list(_FIGURES)
    beats, steps = meter = meters[rng.choice(len(meters), p=[_FIGURES[meter][0] for meter in meters])]
    bass, upper = (figures[rng.integers(len(figures))] for figures in _FIGURES[meter][1:])
    bar, bars = beats * steps, int(rng.choice([4, 8, 8, 12, 16, 24]))
    has_bass, has_tune, bars_per_chord = rng.random() < 0.9, rng.random() < 0.4, 1 + (rng.random() < 0.15)
    splits, size = (beats == 4) * rng.choice([0, 0, 0.3]), rng.choice([3, 3, 4])
    notes: list[tuple[int, int, int]] = []
    for number in range(bars):
        if number % bars_per_chord == 0:
            chord = _chord(size, rng)
        halves = (chord, _chord(size, rng) if rng.random() < splits else chord)
        is_close = number == bars - 1 and rng.random() < 0.5
        for figure, is_bass in ((bass, True), (upper, False))[not has_bass :]:
            for step, length, sign in _strokes("x".ljust(bar, "-") if is_close else figure):
                low, high = halves[2 * step >= bar]
                tones = low if is_bass else high
                struck = tones[: 1 if is_bass else size] if sign == "x" else [tones[int(sign)]]
                notes += [((number + 1) * bar + step, length, pitch) for pitch in struck]
    if has_tune:
        notes += _tune(bar, bars, steps, rng)
    period = 60 / np.exp(rng.uniform(*np.log({2: (62, 150), 3: (50, 110), 4: (56, 105)}[steps])))
    start, length, pitch = np.array(sorted(notes)).T
    start, end = start * period / steps, (start + length) * period / steps
    count = np.arange(beats * (bars + 2))
    playing = Playing(start, end, end, pitch, np.full(len(pitch), 80))
    return Piece("exercises", "train", playing, count * period, np.where(count % beats, OTHER_BEAT, DOWNBEAT))


def _chord(size: int, rng: np.random.Generator) -> tuple[list[int], list[int]]:
    """Its tones in the bass from the lowest up, and in close position around middle C."""
    classes = _SCALE[(rng.choice(7, p=_DEGREE_SHARES) + 2 * np.arange(size)) % 7]
    lowest = 36 + classes[int(rng.random() < 0.15)]
    close = np.sort(55 + (classes - 55) % 12)
    return np.sort(lowest + (classes - lowest) % 12).tolist(), [*close.tolist(), *(close + 12).tolist()]


def _strokes(figure: str) -> list[tuple[int, int, str]]:
    return [
        (step, len(figure) - step - len(figure[step + 1 :].lstrip("-")), sign)
        for step, sign in enumerate(figure)
        if sign not in "-."
    ]


def _tune(bar: int, bars: int, steps: int, rng: np.random.Generator) -> list[tuple[int, int, int]]:
    """A wandering melody, which may begin with a pickup."""
    places = np.arange(bar - rng.choice([0, 0, 1, steps, steps]), bar * bars + 1)
    chance = np.where(places % steps, rng.uniform(0, 0.6), rng.uniform(0.6, 1))
    starts = places[(rng.random(len(places)) < chance) | (places == places[0])]
    degrees = 3 + np.cumsum(rng.integers(-2, 3, len(starts))) % 9
    pitches = 60 + 12 * (degrees // 7) + _SCALE[degrees % 7] + 12 * (degrees < 5)
    return list(
        zip(starts.tolist(), np.diff(starts, append=starts[-1] + steps).tolist(), pitches.tolist(), strict=True)
    )
