"""Looking things up by lane and time. A `lane` is a channel on a port: 16 * port + channel."""

from dataclasses import dataclass

import numpy as np

NEVER = 2**41


def place(lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
    """One number that sorts by lane, then by time."""
    return lane.astype(np.int64) << 42 | np.minimum(tick, 2**42 - 1)


def latest(changes: np.ndarray, lane: np.ndarray, tick: np.ndarray, default: np.ndarray | int) -> np.ndarray:
    """The value in force at each (lane, tick), from rows of (lane, tick, value); a later row wins a tie."""
    if not len(changes):
        return np.broadcast_to(default, lane.shape)
    changed = place(changes[:, 0], changes[:, 1])
    order = np.argsort(changed, kind="stable")
    row = np.searchsorted(changed[order], place(lane, tick), side="right") - 1
    return np.where((row >= 0) & (changes[order[row], 0] == lane), changes[order[row], 2], default)


def moments_of(*changes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (lane, tick) of some tables of changes once, in order."""
    places = np.sort(np.concatenate([place(table[:, 0], table[:, 1]) for table in changes]))
    places = places[np.diff(places, prepend=-1) > 0]
    return places >> 42, places & 2**42 - 1


@dataclass(frozen=True)
class Moments:
    """Times on each lane, for finding the one before or after a note."""

    places: np.ndarray

    @classmethod
    def of(cls, lane: np.ndarray, tick: np.ndarray) -> Moments:
        return cls(np.concatenate([[-1], np.sort(place(lane, tick)), [2**62]]))

    def after(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        found = self.places[np.searchsorted(self.places, place(lane, tick), side="right")]
        return np.where(found >> 42 == lane, found & 2**42 - 1, NEVER)

    def before(self, lane: np.ndarray, tick: np.ndarray) -> np.ndarray:
        """At or before; -1 where there is none."""
        found = self.places[np.searchsorted(self.places, place(lane, tick), side="right") - 1]
        return np.where(found >> 42 == lane, found & 2**42 - 1, -1)
