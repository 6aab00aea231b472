"""Sections from what a piece repeats. A bar is a few samples of its chords, and a row of how busy each channel is."""

from functools import cache
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

SAMPLES = 4
_BITS_TO_A_BAR = 32 * SAMPLES
# The weights were fitted to the markers of band arrangements, and to textbook forms.
# What a section of each length costs:
_LENGTH_COSTS = {8: 0.0, 4: 4.0, 12: 2.5, 6: 2.6, 10: 2.0, 9: 2.0, 5: 3.0, 7: 3.0, 1: 0.8, 2: 0.8, 3: 0.8}
# What each of its bars costs that comes again nowhere, and that does not come again at once:
_UNREPEATED, _NOT_NEXT_TO_ITS_TWIN = 0.26, 0.4
# What a boundary earns where a repeat begins or ends, where the texture changes, and at whole sections of the
# usual length from the start; and what it pays inside a chord:
_EDGE, _TEXTURE, _SQUARE, _INSIDE_A_CHORD = 3.3, 20.0, 0.9, 0.3
# It also pays this many times the piece's mean earnings, so that only one that stands out is worth having.
_CHOOSY = 1.2
_STEADY = 0.1  # a change of texture this small is no more than a melody makes
_SPARSE = 12  # keeps a few notes more or less from being a change
# The usual length is eight bars, unless this share of the piece repeats at once in another, as a blues does.
_USUAL_LENGTH, _PERIODIC, _ONE_LOOP = 8, 0.8, 0.93
_PHRASE = 4
# A long piece is taken a window at a time, so that the time stays in proportion to it.
_WINDOW, _MARGIN = 320, 32
_ALIKE, _REMEMBERED = 0.7, 52


def boundaries(chords: np.ndarray, activity: np.ndarray) -> list[int]:
    """The first bar of each section, and the number of bars. `chords` is (SAMPLES, bars)."""
    gain = _TEXTURE * _texture_change(activity)
    gain[1:-1] -= _INSIDE_A_CHORD * (chords[0, 1:] == chords[-1, :-1])
    cuts, count = [0], chords.shape[1]
    while (at := cuts[-1]) < count:
        found = _cheapest_cuts(chords[:, at : at + _WINDOW], gain[at : at + _WINDOW + 1])
        cuts += [at + cut for cut in found if at + _WINDOW >= count or cut <= _WINDOW - _MARGIN]
    return cuts


def _texture_change(activity: np.ndarray) -> np.ndarray:
    """From 0 to about 1 at each bar line: how unlike the two bars after it are to the two before."""
    level = np.sqrt(activity, dtype=np.float32)
    pairs = level[:-1] + level[1:]
    change = np.zeros(len(level) + 1)
    change[2:-2] = np.abs(pairs[2:] - pairs[:-2]).sum(1) / ((pairs[2:] + pairs[:-2]).sum(1) + _SPARSE)
    return np.clip((change - _STEADY) / (2 * change.mean() + 0.1), 0, 1.5)


@cache
def _apart(bars: int) -> np.ndarray:
    rows = np.arange(_WINDOW)
    return (np.abs(rows[:, None] - rows) >= bars).astype(np.uint8)


def _cheapest_cuts(chords: np.ndarray, gain: np.ndarray) -> list[int]:
    count = chords.shape[1]
    # How many samples two bars share, and then two phrases of four, eight and twelve bars.
    bar = (chords[:, :, None] == chords[:, None, :]).view(np.uint8).sum(0, dtype=np.uint8)
    two = bar[:-1, :-1] + bar[1:, 1:]
    four = two[:-2, :-2] + two[2:, 2:]
    eight = four[:-4, :-4] + four[4:, 4:]
    phrases = {4: four, 8: eight, 12: eight[:-4, :-4] + four[8:, 8:]}
    repeated = np.zeros((4, count))
    for bars, shared in phrases.items():
        size = len(shared)
        repeated[bars // _PHRASE, :size] = (shared * _apart(bars)[:size, :size]).max(1, initial=0) / SAMPLES

    gain = gain.copy()
    if (size := len(four) - _PHRASE) > 0:
        step = (four[4:, 4:].view(np.int8) - four[:-4, :-4].view(np.int8)) * _apart(4)[:size, :size].view(np.int8)
        gain[4 : 4 + size] += _EDGE / (_PHRASE * SAMPLES) * (step.max(1) - step.min(1))

    gain -= _CHOOSY * gain.mean()

    lengths, prices = np.array(list(_LENGTH_COSTS)), np.array(list(_LENGTH_COSTS.values()))
    twins, periodic = _shared_with_a_neighbour(bar, lengths)
    others = [
        bars for bars, share in zip(_LENGTH_COSTS, periodic, strict=True) if share >= _PERIODIC and bars > _PHRASE
    ]
    usual = _USUAL_LENGTH if _USUAL_LENGTH in others or not others else min(others)
    prices[lengths == usual] = 0
    # One loop from end to end has no other beginning than the piece's own.
    gain[::usual] += _SQUARE + _EDGE * (periodic[lengths.tolist().index(usual)] >= _ONE_LOOP)
    costs = prices[:, None] - gain[:-1] + _UNREPEATED * (lengths[:, None] - repeated[lengths // _PHRASE])
    costs += _NOT_NEXT_TO_ITS_TWIN * (lengths[:, None] - twins)
    # A section shorter than a phrase can only open or close the piece.
    for row, bars in enumerate(_LENGTH_COSTS):
        if bars < _PHRASE:
            costs[row, 1 : max(count - bars, 1)] = np.inf

    best, chosen = [0.0] * (count + 1) + [np.inf] * max(_LENGTH_COSTS), [0] * count
    for at, row in zip(range(count - 1, -1, -1), costs.T[::-1].tolist(), strict=True):
        least = np.inf
        for bars, cost in zip(_LENGTH_COSTS, row, strict=False):
            if (cost := cost + best[at + bars]) < least:
                least, chosen[at] = cost, bars
        best[at] = least
    cuts = [chosen[0]]
    while cuts[-1] < count:
        cuts.append(cuts[-1] + chosen[cuts[-1]])
    return cuts


def _shared_with_a_neighbour(bar: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """(lengths, bars): how many bars a stretch shares with the one of its length just before or just after it.

    And for each length that fits twice, the share of the whole that repeats at that distance.
    """
    count, rows = len(bar), np.arange(len(lengths))[:, None]
    here = np.arange(count)
    ahead = here + lengths[:, None]
    total = np.zeros((len(lengths), count + 1))
    np.cumsum(bar[here, np.minimum(ahead, count - 1)] * (ahead < count), 1, out=total[:, 1:])
    after = total[rows, np.minimum(ahead, count)] - total[:, :-1]
    before = total[:, :-1] - total[rows, np.maximum(here - lengths[:, None], 0)]
    whole = total[:, -1] / (SAMPLES * np.maximum(count - lengths, lengths))
    return np.maximum(after, before * (here >= lengths[:, None])) / SAMPLES, whole.tolist()


def letters(chords: np.ndarray, cuts: list[int]) -> list[str]:
    """A name for each section: the same for those that are mostly alike."""
    # A bit for each chord at each sample, so that comparing two sections is one AND.
    bits, size = (np.uint32(1) << chords.T).astype("<u4").tobytes(), _BITS_TO_A_BAR // 8
    parts = [(int.from_bytes(bits[size * at : size * stop], "little"), stop - at) for at, stop in pairwise(cuts)]
    kinds: list[int] = []
    models: list[tuple[int, int]] = []
    for part in parts:
        likeness = [_likeness(part, model) for model in models[-_REMEMBERED:]]
        if likeness and (best := max(likeness)) >= _ALIKE:
            kinds.append(len(models) - len(likeness) + likeness.index(best))
        else:
            kinds.append(len(models))
            models.append(part)
    scraps = {}
    if len(parts) > 1:
        ends = ((kinds[-1], "Ending"), (0, "Intro"))
        scraps = {k: name for k, name in ends if models[k][1] < _PHRASE and kinds.count(k) == 1}
    return [scraps.get(kind) or _letter(kind - (0 in scraps)) for kind in kinds]


def _likeness(one: tuple[int, int], other: tuple[int, int]) -> float:
    """A section is still the same one when it is cut short, has a bar or two added, or goes round again."""
    (shorter, bars), (longer, most) = (one, other) if one[1] <= other[1] else (other, one)
    while _PHRASE <= bars < most / 2:
        shorter, bars = shorter | shorter << _BITS_TO_A_BAR * bars, 2 * bars
    return (shorter & longer).bit_count() / (SAMPLES * (bars if 2 * bars >= most else most))


def _letter(number: int) -> str:
    rounds, place = divmod(number, len(ascii_uppercase))
    return (_letter(rounds - 1) if rounds else "") + ascii_uppercase[place]
