"""From decoded segments to named chords on the song's own timeline."""

import bisect
from collections import Counter
from dataclasses import replace

import numpy as np

from harmonize.findings import ChordSpan, Findings
from harmonize.harmony.confidence import confidence
from harmonize.harmony.frames import Frames
from harmonize.harmony.settings import Decoding
from harmonize.harmony.vocabulary import Vocabulary
from harmonize.music.grid import TIMED_FRAME_SECONDS, Grid
from harmonize.music.song import Song
from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.naming import name_chord
from harmonize.theory.numerals import applied_key, is_cadential, leads_to

# A shorter rest is part of the chord around it.
_SILENT_FRAMES, _SILENT_SECONDS = 12, 2.0
# The opening and the close count for this share of the piece each when the home key is chosen.
_OPENING_VOTE, _CLOSING_VOTE = 0.3, 0.25


def label_chords(
    findings: Findings,
    segments: np.ndarray,
    classes: Vocabulary,
    song: Song,
    frames: Frames,
    decoding: Decoding,
    forced: Key | None,
) -> Findings:
    """The findings with the home key and the chords."""
    grid, sounding = frames.grid, frames.sounding
    segments = _without_silence(segments, _sounding_stretches(song, grid, sounding))
    start, end = (
        np.rint(grid.edges[segments[name]]).astype(np.int64).clip(0, song.end_tick) for name in ("first", "last")
    )
    if not (end > start).any():  # The whole piece is shorter than a frame.
        start[0], end[0] = song.notes["start"][0], song.end_tick
    segments, start, end = segments[end > start], start[end > start], end[end > start]

    chords = [classes.chords[index] for index in segments["chord"].tolist()]
    keys = (
        [forced] * len(chords) if forced else _spell_keys(segments["key"].tolist(), start.tolist(), song.key_signatures)
    )
    names = []
    for chord, following, key, tonicized in zip(
        chords, [*chords[1:], None], keys, segments["tonicized"].tolist(), strict=True
    ):
        local = applied_key(_tonicized(chord, following, key, tonicized), key)
        names.append(name_chord(chord, key, local, is_cadential(chord, following, local)))

    chances = confidence(segments["probability"], decoding, sounding).round(3).tolist()
    spans = tuple(map(ChordSpan, start.tolist(), end.tolist(), names, chances))
    return replace(findings, key=_home_key(keys, (segments["last"] - segments["first"]).tolist()), chords=spans)


def _sounding_stretches(song: Song, grid: Grid, sounding: np.ndarray) -> np.ndarray:
    """Rows of (first, last) frames, parted by rests of a bar or more."""
    heard = np.flatnonzero(sounding)
    rests = np.diff(heard) - 1
    if grid.accents is None:
        silent = rests >= _SILENT_SECONDS / TIMED_FRAME_SECONDS
    else:
        silent = rests >= _SILENT_FRAMES
        bars = song.bars.index(song.timeline.quarters(grid.edges[heard[:-1][silent] + 1]))
        silent[silent] = rests[silent] >= 4 * song.bars.length[bars]
    return np.column_stack([heard[np.append(True, silent)], heard[np.append(silent, True)] + 1])


def _without_silence(segments: np.ndarray, stretches: np.ndarray) -> np.ndarray:
    cuts = np.union1d(segments["first"], stretches)
    pieces = segments.take(np.searchsorted(segments["first"], cuts[:-1], side="right") - 1)
    pieces["first"], pieces["last"] = cuts[:-1], cuts[1:]
    return pieces[np.searchsorted(stretches.ravel(), cuts[:-1], side="right") % 2 == 1]


def _spell_keys(indices: list[int], ticks: list[int], signatures: list[tuple[int, int]]) -> list[Key]:
    """Each stretch of one key is spelled by the signature in force in its middle."""
    keys: list[Key] = []
    while (first := len(keys)) < len(indices):
        last = next((row for row in range(first, len(indices)) if indices[row] != indices[first]), len(indices))
        row = max(bisect.bisect(signatures, (ticks[(first + last) // 2], 8)) - 1, 0)
        keys += [Key.from_index(indices[first], signatures[row][1] if signatures else None)] * (last - first)
    return keys


def _tonicized(chord: Chord, following: Chord | None, key: Key, predicted: int) -> int:
    if chord.implied_tonic is not None:
        return chord.implied_tonic
    home = key.pitch_class
    is_diatonic = all(key.has_pitch_class(tone) for tone in chord.pitch_classes)
    # A chord of the scale stays in the key unless it is part of a cadence elsewhere; "I of V" is just V.
    if chord.root == predicted and not is_cadential(chord, following, applied_key(predicted, key)):
        return home
    in_cadence = leads_to(chord, predicted) or (following is not None and leads_to(following, predicted))
    return home if is_diatonic and not in_cadence else predicted


def _home_key(keys: list[Key], lengths: list[int]) -> Key:
    votes: Counter[int] = Counter()
    for key, length in zip(keys, lengths, strict=True):
        votes[key.index] += length
    for key, share in ((keys[0], _OPENING_VOTE), (keys[-1], _CLOSING_VOTE)):
        votes[key.index] += round(min(share * sum(lengths), 2 * votes[key.index]))
    home = votes.most_common(1)[0][0]
    return next(key for key in keys if key.index == home)
