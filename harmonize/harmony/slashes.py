"""Diminished, augmented and suspended triads over a foreign bass, which are too rare for a network to learn."""

from functools import lru_cache
from itertools import permutations

import numpy as np

from harmonize.harmony.frames import Frames
from harmonize.music.song import Song
from harmonize.theory.chord import Chord

# A tone is held if it sounds for the first share of its chord; all others together must stay below the second.
_HELD, _PASSING = 0.8, 0.2
_SHORTEST_FRAMES = 4
# The basses, in semitones above the root, over which each triad has a better name as a seventh chord.
_OTHERWISE_NAMED = {"dim": (2, 8, 9, 10), "aug": (1, 5, 9), "sus2": (), "sus4": ()}


def with_foreign_basses(chords: list[Chord], segments: np.ndarray, song: Song, frames: Frames) -> list[Chord]:
    """Only where four tones are held, and the network's chord is not those, or those and a fifth."""
    first, last = segments["first"], segments["last"]
    total = np.pad(frames.sounds, ((0, 0), (1, 0))).cumsum(1, dtype=np.int32)
    shares = (total[:, last] - total[:, first]) / (last - first)
    held = shares >= _HELD
    plain = (held.sum(0) == 4) & ((shares * ~held).sum(0) < _PASSING) & (last - first >= _SHORTEST_FRAMES)
    chords = list(chords)
    for row in np.flatnonzero(plain).tolist():
        chord, tones = chords[row], set(np.flatnonzero(held[:, row]).tolist())
        if tones ^ {*chord.all_pitch_classes, chord.bass} <= {(chord.root + 7) % 12} - tones:
            continue
        if readings := _readings(frozenset(tones), chord.kind.startswith("sus")):
            middle = frames.grid.edges[(first[row] + last[row]) // 2 :][:2].mean()
            begun = song.notes[: np.searchsorted(song.notes["start"], middle, side="right")]
            sounding = np.sort(begun["pitch"][begun["release"] > middle]) % 12
            over_bass = [one for one in readings if one.bass in sounding[:1]]
            # Where the same tones make triads on several roots, the lowest names it.
            chords[row] = next((one for tone in sounding for one in over_bass if one.root == tone), chord)
    return chords


@lru_cache(maxsize=4096)
def _readings(tones: frozenset[int], is_suspended: bool) -> list[Chord]:
    """Four tones with a suspension among them have many names, so the network must have heard one."""
    chords = [Chord(root, kind, bass) for root, bass in permutations(tones, 2) for kind in _OTHERWISE_NAMED]
    return [
        chord
        for chord in chords
        if {*chord.pitch_classes, chord.bass} == tones
        and (chord.bass - chord.root) % 12 not in _OTHERWISE_NAMED[chord.kind]
        and (is_suspended or not chord.kind.startswith("sus"))
    ]
