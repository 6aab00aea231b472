"""Repetition, rhythm and harmony of a line's whole texture.

Most are measured within blocks of eight bars and then averaged; the rest compare distant bars.
A bar here is sixteen steps, whatever the meter.
"""

import numpy as np

from harmonize.authorship.line import changes

BLOCK = 128
# `repeated_grams` packs a run's hash and its onset's number into the 31 bits of one int32, which sorts faster than
# an int64. A bar has up to 16 onsets, so 11 bits number those of 128 bars and no more. The other 20 bits make a
# false repeat rare: about one for every thousand onsets of the longest opening.
_ROW_BITS, _HASH_BITS = 11, 20
_MOST_BARS, _MOST_NOTES = 96, 5000
assert 16 * _MOST_BARS <= 1 << _ROW_BITS
_GRAM_DOUBLINGS = 4
_MIX = np.uint64(0x9E3779B97F4A7C15)
_PITCH_CODES = np.cumprod(np.full(128, _MIX)) ^ np.cumprod(np.full(128, _MIX)) >> np.uint64(29)

_SETS = np.arange(4096)[:, None] >> np.arange(12) & 1
SCALES = np.stack([np.roll([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1], shift) for shift in range(12)]).astype(float)
TRIADS = np.array(
    [[(pitch - root) % 12 in (0, third, 7) for pitch in range(12)] for root in range(12) for third in (3, 4)], float
)
# For every pitch-class set: its size, its pairs at each interval, and how many of its notes one triad holds.
_SET_TRAITS = np.column_stack(
    [_SETS.sum(1), *((_SETS * np.roll(_SETS, gap, 1)).sum(1) for gap in range(1, 7)), (_SETS @ TRIADS.T).max(1)]
)
_LEAP_EDGES = np.array([1, 2, 3, 5, 6, 7, 8, 10, 12, 13])
_METRES = np.exp(2j * np.pi * np.arange(48)[:, None] / np.array([2, 3, 4, 6, 8, 12, 16]))
_LAG_BANDS = np.array([1, 4, 12, 28, 56, 100])
_LAGS = np.array([2, 4, 8, 12, 16, 24, 32, 48, 64])
_BAR_LAGS = np.array([1, 2, 3, 4, 8, 16, 32])
_BAR_BANDS = (slice(5, 12), slice(12, 24), slice(24, None), slice(9, None, 2))
_BAR_COMBS = (slice(1, 32, 2), slice(2, 32, 4), slice(4, 33, 4))
_LIKENESS = np.array([0.3, 0.5, 0.7, 0.85, 0.97])[:, None]


class Onsets:
    """The notes that begin together, as one row."""

    def __init__(self, line: np.ndarray) -> None:
        step, pitch = line["step"], line["pitch"]
        first = np.flatnonzero(changes(step, -1))
        self.count = len(first)
        self.step = step[first]
        self.size = np.concatenate([first[1:], [len(step)]]) - first
        self.low, self.top = pitch[first], pitch[first + self.size - 1]
        self.gap = changes(self.step, 0)
        self.code = np.add.reduceat(_PITCH_CODES[pitch], first)
        self.classes = np.bitwise_or.reduceat(1 << pitch % 12, first)
        # A short last block joins the one before it.
        self.blocks = max(1, int(self.step[-1] / BLOCK + 0.5))
        self.block = np.minimum(self.step // BLOCK, self.blocks - 1)

    def histogram(self, values: np.ndarray, classes: int) -> np.ndarray:
        return np.bincount(self.block * classes + values, minlength=self.blocks * classes).reshape(-1, classes)


def opening(line: np.ndarray) -> np.ndarray:
    """As much of a line as these measures take."""
    return line[: min(np.searchsorted(line["step"], 16 * _MOST_BARS), _MOST_NOTES)]


def _share(part: np.ndarray, whole: float) -> np.ndarray:
    return part / max(whole, 1)


def _count(flags: np.ndarray) -> np.ndarray:
    """In each row; counting packed bits is several times faster than summing."""
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(1, dtype=np.int64)


def _entropy(counts: np.ndarray) -> float:
    """The mean entropy of the rows, weighted by their totals."""
    totals = counts.sum(1, keepdims=True)
    return float(-(counts * np.log((counts + 1e-9) / (totals + 1e-9))).sum() / max(totals.sum(), 1))


def repeated_grams(onsets: Onsets) -> tuple[np.ndarray, np.ndarray]:
    """For runs of 2, 4, 8 and 16 onsets in several guises: how many were heard before, in the block and anywhere."""
    leap, gap = changes(onsets.top, 0), onsets.gap
    guises = np.stack(
        [onsets.top, onsets.low, leap, gap, leap * 128 + gap, onsets.classes, np.sign(leap) * 128 + gap]
    ).astype(np.uint64)
    grams = [np.vstack([guises, onsets.code + gap.astype(np.uint64)]) * _MIX]
    # Two hashes of runs, end to end, make the hash of a run twice as long.
    for doubling in range(_GRAM_DOUBLINGS):
        last = grams[-1]
        grams.append((last ^ last >> np.uint64(31)) * _MIX + np.roll(last, 1 << doubling, 1))
    # The row's number rides in the low bits, so one sort puts each run after its previous occurrence.
    keys = np.sort(
        (np.vstack(grams[1:]) * _MIX >> np.uint64(64 - _HASH_BITS) << np.uint64(_ROW_BITS)).astype(np.int32)
        | np.arange(onsets.count, dtype=np.int32),
        1,
    )
    again = (keys[:, 1:] ^ keys[:, :-1]) >> _ROW_BITS == 0
    rows = keys & (1 << _ROW_BITS) - 1
    distance, block = np.diff(onsets.step.astype(np.int16).take(rows), axis=1), onsets.block.astype(np.int8).take(rows)
    near = again & (block[:, 1:] == block[:, :-1])
    in_bars = (distance & 15 == 0) | (distance // 12 * 12 == distance)
    heard, heard_near = _count(again), _count(near)
    on_bars = _count(near & in_bars) / (heard_near + 4)
    far_on_bars = _count(again & ~near & in_bars) / (heard - heard_near + 8)
    recalled = (heard - heard_near) / (onsets.count - heard_near + 1)
    return np.concatenate([heard_near / onsets.count, on_bars[8:24]]), np.concatenate([recalled, far_on_bars[8:24]])


def lag_similarity(line: np.ndarray, onsets: Onsets) -> np.ndarray:
    """How alike each block is to itself some sixteenths later, in its pitch classes and in its rhythm."""
    blocks = onsets.step[-1] // BLOCK + 1
    roll = np.zeros((13, blocks * BLOCK), np.float32)
    roll[line["pitch"] % 12, line["step"]] = 1
    roll[12, onsets.step] = np.sqrt(onsets.size)
    roll = roll.reshape(13, blocks, BLOCK)[:, : onsets.blocks]
    spectrum = np.fft.rfft(roll - roll.mean(2, keepdims=True), 2 * BLOCK)
    power = spectrum.real**2 + spectrum.imag**2
    lags = np.fft.irfft(np.stack([power[:12].sum(0), power[12]]))[..., : _LAG_BANDS[-1]]
    lags = lags / (lags[..., :1] + 1e-3) / (1 - np.arange(_LAG_BANDS[-1]) / BLOCK)
    peaks = np.maximum.reduceat(lags, _LAG_BANDS[:-1], 2)
    return np.concatenate(
        [lags[..., _LAGS].mean(1), peaks.mean(1), lags[..., 1:].max(2).mean(1, keepdims=True)], 1
    ).ravel()


def bar_likeness(line: np.ndarray) -> np.ndarray:
    """How bars resemble earlier ones: whole, in the lower half of the notes, and in rhythm alone."""
    bars = line["step"][-1] // 16 + 1
    low = line.compress(line["pitch"] < line["pitch"].mean())
    roll = np.zeros((3, bars * 16, 12), np.float32)
    roll[0, line["step"], line["pitch"] % 12] = roll[1, low["step"], low["pitch"] % 12] = roll[2, line["step"], 0] = 1
    roll = roll.reshape(3, bars, -1)
    sizes = np.sqrt(roll.sum(2)) + 1e-6
    alike = roll @ roll.transpose(0, 2, 1) / (sizes[:, :, None] * sizes[:, None, :])

    # Skewed, so that column n holds each bar's likeness to the bar n later.
    padded = np.zeros((3, bars + 1, bars + _MOST_BARS), np.float32)
    padded[:, :bars, :bars] = alike
    skewed = padded.reshape(3, -1)[:, : bars * (bars + _MOST_BARS + 1)].reshape(3, bars, -1)[:, :, :_MOST_BARS]
    by_lag = np.concatenate([skewed.sum(1), (skewed > 0.99).sum(1)]) / (np.maximum(bars - np.arange(_MOST_BARS), 0) + 4)
    lags = [
        by_lag[:, _BAR_LAGS],
        *(by_lag[:, band].max(1) for band in _BAR_BANDS),
        *(by_lag[:, comb].mean(1) for comb in _BAR_COMBS),
    ]

    best = np.tril(alike[0], -1).max(1)[sizes[0] > 0.5]
    distant = np.tril(alike[0], -8)
    phrases = np.minimum(distant[1:, 1:], distant[:-1, :-1]).max(1, initial=0)
    matches = [(best > _LIKENESS).mean(1), _share((phrases > _LIKENESS).sum(1), len(phrases))]
    return np.concatenate([np.column_stack(lags).ravel(), *matches])


def melody(onsets: Onsets) -> np.ndarray:
    figures: list[np.ndarray | list[float]] = []
    following = np.arange(1 - onsets.count, 1)
    for voice in (onsets.top, onsets.low):
        move = changes(voice)
        leap = np.abs(move)
        turned = move * move[following] < 0
        leaps, steps = leap > 4, (leap > 0) & (leap < 3)
        figures += [
            np.sqrt(
                np.bincount(np.searchsorted(_LEAP_EDGES, leap, side="right"), minlength=len(_LEAP_EDGES) + 1)
                / onsets.count
            ),
            [
                (leaps & turned).sum() / (leaps.sum() + 2),
                (steps & turned).sum() / (steps.sum() + 2),
                (leaps & steps[following]).sum() / (leaps.sum() + 2),
            ],
            [_entropy(onsets.histogram(voice, 84)), _entropy(onsets.histogram(np.clip(move, -13, 13) + 13, 27))],
        ]
    spread = onsets.top - onsets.low
    low_moves, top_moves = changes(onsets.low)[1:], changes(onsets.top)[1:]
    moves = (low_moves != 0) & (spread[1:] > 0) & (spread[:-1] > 0)
    parallel = moves & (low_moves == top_moves)
    contrary = moves & (low_moves * top_moves < 0)
    kinds = [parallel & (spread[1:] % 12 == 7), parallel & (spread[1:] % 12 == 0), parallel, contrary]
    return np.concatenate([*figures, np.sqrt([kind.sum() / (moves.sum() + 4) for kind in kinds]), [spread.mean() / 12]])


def rhythm(onsets: Onsets) -> np.ndarray:
    places = onsets.histogram(onsets.step % 48, 48)
    sizes = onsets.histogram(np.minimum(onsets.size, 8) - 1, 8)
    bars = np.bincount(onsets.step // 16, onsets.size)
    unevenness = np.abs(np.diff(np.log1p(bars)))
    return np.concatenate(
        [
            np.abs(places @ _METRES).sum(0) / onsets.count,
            [_entropy(onsets.histogram(np.minimum(onsets.gap, 16), 17)), _entropy(sizes), np.log(onsets.size.mean())],
            [np.log1p(onsets.gap.mean()), (onsets.gap > 8).mean(), (np.diff(onsets.gap) == 0).sum() / onsets.count],
            _share(np.array([unevenness.sum(), (unevenness == 0).sum()]), len(unevenness)),
        ]
    )


def harmony(line: np.ndarray, onsets: Onsets) -> np.ndarray:
    beats = np.bincount(line["step"] // 4 * 12 + line["pitch"] % 12, minlength=(onsets.step[-1] // 16 + 1) * 48)
    beats = beats.reshape(-1, 12)
    block = np.minimum(line["step"] // BLOCK, onsets.blocks - 1)
    blocks = np.bincount(block * 12 + line["pitch"] % 12, minlength=onsets.blocks * 12).reshape(-1, 12)
    halves = beats.reshape(-1, 2, 12).sum(1)
    bars = halves.reshape(-1, 2, 12).sum(1)
    traits = _SET_TRAITS[onsets.classes[onsets.size > 1]].sum(0)
    ranked = np.sort(blocks, 1).sum(0) / len(line)
    unit = bars / (np.sqrt((bars**2).sum(1, keepdims=True)) + 1e-6)
    return np.concatenate(
        [
            np.sqrt([1 - (counts @ SCALES.T).max(1).sum() / len(line) for counts in (bars, blocks)]),
            [(counts @ TRIADS.T).max(1).sum() / len(line) for counts in (beats, halves, bars)],
            [_entropy(bars), _entropy(blocks), (unit[1:] * unit[:-1]).sum() / len(unit)],
            np.sqrt(ranked[[1, 3, 4, 5, 8, 11]]),
            np.sqrt(traits[1:7] / (traits[1:7].sum() + 4)),
            [(traits[0] - traits[7]) / (traits[0] + 4), (onsets.size > 1).mean()],
        ]
    )
