"""From the network's scores for each onset to a steady pulse: first the tempo, then the beats, then the bars."""

from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harmonize.beats.settings import LOG_PERIODS, Decoding

# Onsets that mostly lie further apart than this are no beats.
_HELD_SECONDS, _LONGEST_HALF_BAR = 1.3, 2.2
_TEMPO_SECONDS = 5.0
# Periods this many bins apart are still the same metrical level.
_SAME_LEVEL = 3
_LEAST_BEAT_ODDS = -2.5
_PREDECESSORS = 8
_NEIGHBOURS = 6
# Where beats stray further than this from their neighbours, a second pass gains next to nothing.
_STEADY_SPREAD = 0.04
# Beats in a bar, and what each bar of that meter costs.
_METERS = {4: 0.0, 3: 0.0, 2: 0.0, 5: 1.0}
_SHORTEST_ODD_BAR, _LONGEST_ODD_BAR = 2, 5
# A bar that breaks the meter is not worth its price where it ends on a beat with lower odds than these.
_LEAST_ODDS_AFTER_BREAK = -1.0
_NO_ONSET_ODDS = -1.5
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
    if np.count_nonzero(np.diff(seconds) > _HELD_SECONDS) > 0.6 * (len(seconds) - 1):
        return _count_held_chords(seconds, changes, decoding)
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
        if np.median(spread) < _STEADY_SPREAD:
            chosen, count = _choose_beats(times, odds, period, spread, decoding)
    if len(chosen) < 2:
        return None
    beats = np.interp(np.arange(count[-1] + 1), count, times[chosen])
    downbeat = np.full(len(beats), _NO_ONSET_ODDS)
    downbeat[count] = scores.downbeat[candidates[chosen]]
    return Beats(beats, *_choose_bars(downbeat + _votes(beats, changes, decoding), decoding))


def _count_held_chords(seconds: np.ndarray, changes: np.ndarray, decoding: Decoding) -> Beats:
    """Chords that are only struck and held say nothing of the meter. Players would count four to each."""
    gaps = np.diff(seconds)
    around = (np.arange(len(gaps))[:, None] + np.arange(-3, 4)) % len(gaps)
    usual = np.median(gaps[around], axis=1)
    # Where each chord is struck twice, each stroke is half a bar.
    is_halved = 1 < len(changes) < 0.6 * len(seconds) and np.median(usual) < _LONGEST_HALF_BAR
    steps = np.maximum(np.rint(gaps / usual * (1 if is_halved else 2)) * 2, 1)
    count = np.concatenate([[0], np.cumsum(steps)]).astype(np.int64)
    beats = np.interp(np.arange(count[-1] + 1), count, seconds)
    odds = np.full(len(beats), _NO_ONSET_ODDS)
    odds[count] = -decoding.chord_vote / 2 if is_halved else 1
    return Beats(beats, *_choose_bars(odds + _votes(beats, changes, decoding), decoding))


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
        best.append(max(map(add, best[-_PREDECESSORS:], row, strict=True)))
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
    """Chords change on downbeats, or are pushed half a beat ahead of them. The longer a chord, the surer that is."""
    beat = np.ceil(np.interp(changes, beats, np.arange(len(beats))) - _NEAR_BEAT).astype(np.int64)
    weight = (np.minimum(np.diff(beat, append=len(beats)), 4) / 4) ** 2
    votes = np.bincount(beat, weight, len(beats))
    return decoding.downbeat_reward + decoding.chord_vote * (votes - votes.mean())


def _choose_bars(odds: np.ndarray, decoding: Decoding) -> tuple[np.ndarray, int, int]:
    """Downbeats that keep to a meter, at a price for each change of meter and for each bar that breaks it."""
    # For each meter and beat, the best total with a downbeat there. Before the first beat, any bar may be under way.
    lead = _LONGEST_ODD_BAR
    totals = {meter: [-cost] * lead for meter, cost in _METERS.items()}
    lanes = [(meter, cost, totals[meter]) for meter, cost in _METERS.items()]
    # Where the downbeat before is not one bar of the same meter back: (beat, meter) for both.
    breaks: dict[tuple[int, int], tuple[int, int]] = {}
    for beat, reward in enumerate(odds.tolist(), lead):
        for meter, cost, own in lanes:
            own.append(own[-meter] - cost + reward)
        if reward > _LEAST_ODDS_AFTER_BREAK and beat >= 2 * lead:
            leader = max((own[-1], meter) for meter, _, own in lanes)
            for meter, _, own in lanes:
                recent = own[beat - _LONGEST_ODD_BAR : beat - _SHORTEST_ODD_BAR + 1]
                if (total := max(recent) - decoding.odd_bar + reward) > own[-1]:
                    own[-1] = total
                    breaks[beat, meter] = (beat - _LONGEST_ODD_BAR + recent.index(max(recent)), meter)
                if leader[0] - decoding.meter_change > own[-1]:
                    own[-1] = leader[0] - decoding.meter_change
                    breaks[beat, meter] = breaks.get((beat, leader[1]), (beat - leader[1], leader[1]))
    end = lead + len(odds)
    endings = [(beat, meter) for meter in _METERS for beat in range(max(end - meter, lead), end)]
    beat, meter = max(endings, key=lambda state: totals[state[1]][state[0]])
    last_meter, downbeats = meter, []
    while beat >= lead:
        downbeats.append(beat - lead)
        beat, meter = breaks.get((beat, meter), (beat - meter, meter))
    return np.array(downbeats[::-1]), meter, last_meter
