"""From the network's scores for each onset to a steady pulse: first the tempo, then the beats, then the bars."""

from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harmonize.beats.settings import LOG_PERIODS, Decoding

_TEMPO_SECONDS = 3.0
# Periods this many bins apart are still the same metrical level.
_SAME_LEVEL = 2
_LEAST_BEAT_ODDS = -3.5
_PREDECESSORS = 10
_NEIGHBOURS = 6
# Beats in a bar, and what each bar of that meter costs.
_METERS = {4: 0.0, 3: 0.0, 2: 0.0, 5: 1.0}
_LONGEST_ODD_BAR = 5
_NO_ONSET_ODDS = -2.0
_NEAR_BEAT = 0.3


class BeatScores(NamedTuple):
    """For each onset."""

    beat: np.ndarray  # log-odds
    downbeat: np.ndarray
    period: np.ndarray  # the chance of each of LOG_PERIODS


class Beats(NamedTuple):
    seconds: np.ndarray
    # The beats that begin a bar, and how many beats the bar before the first and the bar from the last would have.
    downbeats: np.ndarray
    first_meter: int
    last_meter: int


def decode(seconds: np.ndarray, scores: BeatScores, changes: np.ndarray, decoding: Decoding) -> Beats | None:
    """`changes` are the seconds at which chords begin. None if there are not even two beats."""
    period = _follow_tempo(seconds, scores.period, decoding)
    candidates = np.flatnonzero(scores.beat > _LEAST_BEAT_ODDS)
    if len(candidates) < 2:
        return None
    times, odds = seconds[candidates], scores.beat[candidates] + decoding.beat_reward
    spread = np.full(len(times), decoding.loosest_spread)
    chosen, count = _choose_beats(times, odds, period[candidates], spread, decoding)
    if len(chosen) > _NEIGHBOURS:
        # Again, now that it is known how fast and how evenly this player plays.
        period, spread = _measure_pulse(times[chosen], count, times, decoding)
        chosen, count = _choose_beats(times, odds, period, spread, decoding)
    if len(chosen) < 2:
        return None
    beats = np.interp(np.arange(count[-1] + 1), count, times[chosen])
    downbeat = np.full(len(beats), _NO_ONSET_ODDS)
    downbeat[count] = scores.downbeat[candidates[chosen]]
    return Beats(beats, *_choose_bars(downbeat + _votes(beats, changes, decoding), decoding))


def _follow_tempo(seconds: np.ndarray, chances: np.ndarray, decoding: Decoding) -> np.ndarray:
    """The beat period at each onset, keeping to one metrical level unless the music insists."""
    begins = np.diff((seconds - seconds[0]) // _TEMPO_SECONDS, prepend=-1) > 0
    firsts = np.flatnonzero(begins)
    bins = np.arange(len(LOG_PERIODS))
    apart = np.abs(bins[:, None] - bins)
    means = np.add.reduceat(chances, firsts) / np.diff(firsts, append=len(seconds))[:, None]
    evidence = np.log(means @ (apart <= 1) + 0.01)
    moves = np.minimum(decoding.tempo_drift * apart**2, decoding.tempo_jump)
    for before, row in pairwise(evidence):
        row += (before - moves).max(1)
    path = [evidence[-1].argmax()]
    for row in evidence[-2::-1]:
        path.append((row - moves[path[-1]]).argmax())
    level = np.array(path[::-1])[np.cumsum(begins) - 1]
    near = chances * (apart <= _SAME_LEVEL).take(level, axis=0)
    trust = 0.02
    return np.exp2((near @ LOG_PERIODS + trust * LOG_PERIODS[level]) / (near.sum(1) + trust))


def _choose_beats(
    times: np.ndarray, odds: np.ndarray, period: np.ndarray, spread: np.ndarray, decoding: Decoding
) -> tuple[np.ndarray, np.ndarray]:
    """The best chain of candidates, and the number of each one's beat. Beats between them have no onset."""
    clock = np.concatenate([[0], np.cumsum(np.diff(times) * 2 / (period[1:] + period[:-1]))])
    earlier = np.arange(len(times))[:, None] + np.arange(-_PREDECESSORS, 0)
    elapsed = clock[:, None] - clock[earlier.clip(0)]
    steps = np.maximum(np.rint(elapsed), 1)
    miss = np.log(np.maximum(elapsed, 1e-3) / steps) ** 2 * steps / spread[:, None] ** 2
    # A heavy tail, because players do pause.
    gain = odds[:, None] - decoding.unevenness * np.log1p(miss / 2) - decoding.silent_beat * np.minimum(steps - 1, 8)
    gain[elapsed < 0.4] -= 20
    opens = earlier < 0
    gain[opens] = (odds - decoding.silent_beat * np.minimum(clock, 8))[np.nonzero(opens)[0]]

    best = [0.0] * _PREDECESSORS
    for row in gain.tolist():
        best.append(max(map(add, best[-_PREDECESSORS:], row)))
    totals = np.array(best)
    choice = (sliding_window_view(totals[:-1], _PREDECESSORS) + gain).argmax(1)
    links = (earlier[:, 0] + choice).tolist()
    closing = (totals[_PREDECESSORS:] - decoding.silent_beat * np.minimum(clock[-1] - clock, 8))[-_PREDECESSORS:]
    chain = [len(times) - len(closing) + int(closing.argmax())]
    while links[chain[-1]] >= 0:
        chain.append(links[chain[-1]])
    chosen = np.array(chain[::-1])
    return chosen, np.concatenate([[0], np.cumsum(steps[chosen[1:], choice[chosen[1:]]])]).astype(np.int64)


def _measure_pulse(
    beats: np.ndarray, count: np.ndarray, times: np.ndarray, decoding: Decoding
) -> tuple[np.ndarray, np.ndarray]:
    """At each of `times`: the usual period of the beats nearby, and how far they stray from it."""
    periods = np.log(np.diff(beats) / np.diff(count))
    around = (np.arange(len(periods))[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)).clip(0, len(periods) - 1)
    usual = np.sort(periods[around])[:, _NEIGHBOURS - 1 : _NEIGHBOURS + 2].mean(1)
    spread = 1.5 * np.sort(np.abs(periods - usual)[around])[:, _NEIGHBOURS + 1]
    middles = (beats[1:] + beats[:-1]) / 2
    spread = spread.clip(decoding.tightest_spread, decoding.loosest_spread)
    return np.exp(np.interp(times, middles, usual)), np.interp(times, middles, spread)


def _votes(beats: np.ndarray, changes: np.ndarray, decoding: Decoding) -> np.ndarray:
    """Chords change on downbeats, or are pushed half a beat ahead of them."""
    place = np.interp(changes, beats, np.arange(len(beats)))
    has_change = np.bincount(np.ceil(place - _NEAR_BEAT).astype(np.int64), minlength=len(beats)) > 0
    return decoding.downbeat_reward + decoding.chord_vote * (has_change - has_change.mean())


def _choose_bars(odds: np.ndarray, decoding: Decoding) -> tuple[np.ndarray, int, int]:
    """Downbeats that keep to a meter, at a price for each change of meter and for each bar that breaks it."""
    count, meters = len(odds), list(_METERS.items())
    # For each meter and beat: the best total with a downbeat there, and the downbeat before with its meter.
    totals: list[list[float]] = [[] for _ in meters]
    links: list[list[tuple[int, int] | None]] = [[] for _ in meters]
    leaders: list[tuple[float, int]] = []
    for beat, reward in enumerate(odds.tolist()):
        leader = (-np.inf, 0)
        for meter, (length, cost) in enumerate(meters):
            own, before = totals[meter], beat - length
            total, link = (own[before] - cost, (before, meter)) if before >= 0 else (-2 * cost, None)
            if before >= 0 and (changed := leaders[before][0] - decoding.meter_change) > total:
                total, link = changed, (before, leaders[before][1])
            if beat and (odd := max(recent := own[-_LONGEST_ODD_BAR:])) - decoding.odd_bar > total:
                total, link = odd - decoding.odd_bar, (beat - len(recent) + recent.index(odd), meter)
            own.append(total + reward)
            links[meter].append(link)
            if own[-1] > leader[0]:
                leader = (own[-1], meter)
        leaders.append(leader)
    endings = [
        (beat, meter) for meter, (length, _) in enumerate(meters) for beat in range(max(count - length, 0), count)
    ]
    path = [max(endings, key=lambda state: totals[state[1]][state[0]])]
    while link := links[path[-1][1]][path[-1][0]]:
        path.append(link)
    return np.array([beat for beat, _ in path[::-1]]), meters[path[-1][1]][0], meters[path[0][1]][0]
