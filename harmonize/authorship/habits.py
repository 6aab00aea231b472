"""What comes back in a line, voice by voice, and how its voices fit together.

A script loops its accompaniment under a tune that never returns; a network returns to things only nearly. Measures of
the whole texture see neither.
"""

from collections import Counter
from functools import cached_property

import numpy as np

from harmonize.authorship.line import changes
from harmonize.authorship.recall import MATCH_LENGTHS, recall
from harmonize.authorship.tokens import GAP, PITCH, RECALLED_GAP, RECALLED_PITCH, STRENGTH

_STRENGTHS = len(MATCH_LENGTHS) + 1
# From this strength on, a note goes on with something heard before.
HEARD = 3
# A voice's note is within this many semitones of the highest, or lowest, of its own and the neighbouring beats.
_VOICE_WIDTH = 5
_LEAP_EDGES = np.array([1, 2, 3, 5, 6, 8, 12, 13])
_CODES = np.cumprod(np.full(97, 0x9E3779B97F4A7C15, np.uint64))
_CODES ^= _CODES >> np.uint64(29)


class Voices:
    """The outer voices, as rows of a line."""

    def __init__(self, line: np.ndarray) -> None:
        self.line = line

    @cached_property
    def tune(self) -> np.ndarray:
        tops = self.line.compress(np.append(self.line["step"][1:] != self.line["step"][:-1], True))
        return tops.compress(_stands_out(tops["step"], tops["pitch"]))

    @cached_property
    def bass(self) -> np.ndarray:
        lows = self.line.compress(changes(self.line["step"], -1) != 0)
        return lows.compress(_stands_out(lows["step"], 127 - lows["pitch"]))


def _stands_out(step: np.ndarray, height: np.ndarray) -> np.ndarray:
    beat = step // 4
    highest = np.zeros(beat[-1] + 3, np.int64)
    np.maximum.at(highest, beat + 1, height)
    around = np.maximum(np.maximum(highest[:-2], highest[2:]) - 2, highest[1:-1])
    return height >= around[beat] - _VOICE_WIDTH


def _rates(classes: np.ndarray, hits: np.ndarray, count: int) -> np.ndarray:
    """The share of hits in each class, drawn toward a half where the class is rare."""
    return (np.bincount(classes, hits, count) + 1) / (np.bincount(classes, minlength=count) + 2)


def fresh_onsets(tokens: np.ndarray) -> int:
    """How much music there is, when repeats are not counted."""
    onset = np.cumsum(tokens[:, GAP] > 0)
    return int(np.count_nonzero(np.bincount(onset[tokens[:, STRENGTH] < HEARD])))


def copying(tokens: np.ndarray) -> np.ndarray:
    """How much is heard again, and how a repeat of each length goes on: the same, in the same rhythm, or otherwise."""
    strength = tokens[:-1, STRENGTH]
    same_gap, same_pitch = (
        tokens[:-1, RECALLED_GAP] == tokens[1:, GAP],
        tokens[:-1, RECALLED_PITCH] == tokens[1:, PITCH],
    )
    near_miss = same_gap & ~same_pitch & (np.abs(tokens[:-1, RECALLED_PITCH] - tokens[1:, PITCH].astype(int)) < 3)
    shares = np.bincount(strength, minlength=_STRENGTHS) / len(strength)
    rates = [_rates(strength, hits, _STRENGTHS)[1:] for hits in (same_gap & same_pitch, same_gap, near_miss)]
    return np.concatenate([shares, *rates])


def unfolding(tokens: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Where in the piece new things come, and how far it drifts in key, register and density."""
    quarter = line["step"] * 4 // (line["step"][-1] + 1)
    counts = np.bincount(quarter, minlength=4) + 1
    fresh = _rates(quarter, tokens[:, STRENGTH] < HEARD, 4)
    classes = np.sqrt(np.bincount(quarter * 12 + line["pitch"] % 12, minlength=48).reshape(4, 12) / counts[:, None])
    register = np.bincount(quarter, line["pitch"] - line["pitch"].mean(), 4) / counts
    alike = classes @ classes.T
    return np.concatenate(
        [fresh, fresh[1:] - fresh[:-1], alike[0, 1:], [alike[0, 3] - alike[0, 2], register.std(), np.log(counts).std()]]
    )


def voice_repeats(voices: Voices) -> np.ndarray:
    """For the tune, its shape at any pitch, its rhythm and the bass: how much returns, and after how long."""
    tune, bass = voices.tune, voices.bass
    gap = np.minimum(changes(tune["step"]), 63)
    guises = (
        (tune, tune["pitch"] * 64 + gap),
        (tune, (changes(tune["pitch"]) + 128) * 64 + gap),
        (tune, gap),
        (bass, bass["pitch"] * 64 + np.minimum(changes(bass["step"]), 63)),
    )
    reached, figures = [], []
    for voice, words in guises:
        earlier, strength = recall(words)
        reached.append(np.cumsum(np.bincount(strength, minlength=_STRENGTHS)[::-1])[1:-2] / len(words))
        distance = (voice["step"] - voice["step"][earlier])[strength >= HEARD]
        on_phrases = (distance % 64 == 0) | (distance % 48 == 0)
        found = (distance % 4 == 0, (distance % 16 == 0) | (distance % 12 == 0), on_phrases, distance > 128)
        figures.append([np.count_nonzero(hits) / (len(distance) + 4) for hits in found])
    contrasts = [other - reached[0] for other in reached[1:]]
    return np.concatenate([*reached, *contrasts, *figures])


def bar_variety(voices: Voices) -> np.ndarray:
    """For the tune, the bass and the whole: how many different rhythms, and shapes, its bars have."""
    figures = []
    for voice in (voices.tune, voices.bass, voices.line):
        step, pitch = voice["step"], voice["pitch"]
        first = np.flatnonzero(changes(step >> 4, -1))
        sizes = np.append(first[1:], len(step)) - first
        place = _CODES.take(step & 15)
        shape = _CODES.take(pitch - np.repeat(pitch[first], sizes), mode="wrap")
        for codes in (place, (place >> np.uint64(7)) * shape):
            counts = list(Counter(np.add.reduceat(codes, first).tolist()).values())
            figures += [len(counts) / len(first), max(counts) / len(first), counts.count(1) / len(counts)]
        figures += [np.bincount(step[first] % 16).max() / len(first), sizes.std() / sizes.mean()]
    return np.array(figures)


def tune_shape(voices: Voices) -> np.ndarray:
    """The tune's intervals, and how much each move, and each length, depends on the one before."""
    step, pitch = voices.tune["step"], voices.tune["pitch"]
    move, gap = changes(pitch), np.minimum(changes(step), 16)
    leap, count = np.abs(move), len(pitch)
    series = np.stack([pitch, move, leap, np.log1p(gap)])
    series -= series.mean(1, keepdims=True)
    spread = np.sqrt((series**2).mean(1))
    series /= spread[:, None] + 0.1
    echoes = [(series[:, lag:] * series[:, :-lag]).sum(1) / count for lag in (1, 2, 4)]
    sizes = np.bincount(np.searchsorted(_LEAP_EDGES, leap, side="right"), minlength=len(_LEAP_EDGES) + 1)
    used = np.bincount(pitch - pitch.min())
    others = [series[2] @ series[3] / count, series[1] @ series[2] / count, (move > 0).sum() / ((move != 0).sum() + 1)]
    edges = [(used > 0).sum(), len(used), used[0] / used.max(), used[-1] / used.max(), count / len(voices.line)]
    return np.concatenate([np.sqrt(sizes / count), spread, *echoes, others, edges])


def voice_fit(voices: Voices) -> np.ndarray:
    """The tune's intervals over the bass, the bass's own, and how often the tune rubs against a note just struck."""
    tune, bass, line = voices.tune, voices.bass, voices.line
    under = bass["pitch"][np.maximum(np.searchsorted(bass["step"], tune["step"], side="right") - 1, 0)]
    above = (tune["pitch"] - under)[tune["pitch"] > under + 7]
    struck = np.zeros(line["step"][-1] // 8 + 1, np.int64)
    lower = line.compress(line["pitch"] < np.interp(line["step"], tune["step"], tune["pitch"]) - 2)
    np.bitwise_or.at(struck, lower["step"] // 8, 1 << lower["pitch"] % 12)
    # Two octaves of pitch classes, turned so that bit 0 is the tune's.
    around = (struck * 4097)[tune["step"] // 8] >> tune["pitch"] % 12 & 4095
    beat = np.minimum(tune["step"] % 4, 1)[around > 0]
    around = around[around > 0]
    rubs = [_rates(beat, around & mask > 0, 2) for mask in (1, 1 << 11, 1 << 1, 1 << 6)]
    roots = np.bincount(changes(bass["pitch"]) % 12, minlength=12) / len(bass)
    return np.concatenate([np.sqrt(np.bincount(above % 12, minlength=12) / (len(above) + 4)), np.sqrt(roots), *rubs])
