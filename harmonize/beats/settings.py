"""What a beats checkpoint records besides its weights."""

from dataclasses import dataclass

import numpy as np

# The beat periods that the network chooses among, as log2 of seconds.
PERIODS_PER_OCTAVE = 8
LOG_PERIODS = np.arange(-20, 16) / PERIODS_PER_OCTAVE


@dataclass(frozen=True)
class TrackerSettings:
    channels: int = 48
    # One block for each, before and after the resonators.
    early_dilations: tuple[int, ...] = (1, 2, 4, 8)
    late_dilations: tuple[int, ...] = (1, 3, 6, 12, 24, 2)
    resonances: int = 2

    def __post_init__(self) -> None:
        if min(self.channels, *self.early_dilations, *self.late_dilations, self.resonances) < 1:
            raise ValueError("channels, dilations and resonances must be at least 1")


@dataclass(frozen=True)
class Decoding:
    """Costs and rewards, in the units of the network's log-odds."""

    # A move of the period between two stretches, for each squared bin; and the most that any move costs.
    tempo_drift: float = 0.2
    tempo_jump: float = 8.0
    # For each beat on an onset, and against each on none.
    beat_reward: float = 1.5
    silent_beat: float = 1.5
    # The weight of a beat's straying from the period, and the bounds on how far, as a share of it, beats usually do.
    unevenness: float = 2.0
    loosest_spread: float = 0.16
    tightest_spread: float = 0.02
    downbeat_reward: float = 0.3
    chord_vote: float = 2.0
    meter_change: float = 12.0
    odd_bar: float = 8.0

    def __post_init__(self) -> None:
        if not 0 < self.tightest_spread <= self.loosest_spread:
            raise ValueError("tightest_spread must be above 0, and at most loosest_spread")
