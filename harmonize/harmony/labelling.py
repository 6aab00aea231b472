"""From decoded segments to named chords on the song's own timeline."""

import bisect
from dataclasses import replace

import numpy as np

from harmonize.findings import Candidate, ChordSpan, Findings
from harmonize.harmony.confidence import confidence, key_confidence
from harmonize.harmony.extensions import extended
from harmonize.harmony.frames import Frames
from harmonize.harmony.settings import Decoding
from harmonize.harmony.slashes import with_foreign_basses
from harmonize.harmony.tonality import home_key, home_votes, runner_up, with_mode
from harmonize.harmony.vocabulary import KEYS, Vocabulary
from harmonize.music.grid import TIMED_FRAME_SECONDS, Grid
from harmonize.music.song import Song
from harmonize.theory.chord import Chord
from harmonize.theory.key import Key
from harmonize.theory.kinds import spelled_tones
from harmonize.theory.naming import NamedChord
from harmonize.theory.progression import name_chords, name_in_place_of, settle_twins

# A shorter rest is part of the chord around it.
_SILENT_FRAMES, _SILENT_SECONDS = 12, 2.0
_LEAST_ALTERNATIVE = 0.05
# In quarter notes: how near a note must begin to count as on a sixteenth or on a triplet.
_ON_TIME = 0.035


def label_chords(
    findings: Findings,
    segments: np.ndarray,
    classes: Vocabulary,
    song: Song,
    frames: Frames,
    decoding: Decoding,
    forced: Key | None,
) -> Findings:
    """The findings with the keys and the chords."""
    segments = _without_silence(segments, _sounding_stretches(song, frames.grid, frames.sounding))
    start, end = _ticks(np.stack([segments["first"], segments["last"]]), song, frames.grid)
    if not (end > start).any():  # The whole piece is shorter than a frame.
        start[0], end[0] = song.notes["start"][0], song.end_tick
    segments, start, end = segments[end > start], start[end > start], end[end > start]
    lengths = segments["last"] - segments["first"]

    chords = [extended(classes.chords[chord], added) for chord, added in segments[["chord", "added"]].tolist()]
    chords = settle_twins(with_foreign_basses(chords, segments, song, frames))
    if forced:
        keys, findings = [forced] * len(chords), replace(findings, key=forced)
    else:
        segments["key"] = _without_picardy_key(segments["key"], chords)
        keys = _spell_keys(segments["key"].tolist(), start.tolist(), song.key_signatures)
        findings, keys = _with_home_key(findings, segments, chords, keys, frames, decoding)
    names = name_chords(chords, keys, segments["tonicized"].tolist())
    tone_counts = np.array([len(spelled_tones(chord.kind, chord.extensions)) for chord in chords])
    chances = confidence(segments["probability"], lengths, tone_counts, frames, decoding)
    alternatives = _alternatives(segments, chances, names, classes)
    spans = map(ChordSpan, start.tolist(), end.tolist(), names, chances.round(3).tolist(), alternatives, strict=True)
    return replace(findings, chords=_joined(list(spans)))


def _ticks(frames: np.ndarray, song: Song, grid: Grid) -> np.ndarray:
    """Where frames begin. A change between the eighths goes on the nearest triplet if the notes do."""
    ticks = grid.edges[frames]
    if grid.accents is not None:
        quarters, onsets = song.timeline.quarters, song.notes["start"]
        sixteenth = quarters(ticks)
        # Frames are sixteenths from the first, which is on an eighth, so this holds on a shifted grid too.
        beats = np.flatnonzero(grid.accents[2])
        place = (frames - (beats[0] if len(beats) else 0)) % 4
        triplet = sixteenth + np.array([0, 1, 0, -1])[place] / 12
        bounds = np.searchsorted(
            onsets, quarters.exact_inverse(np.stack([sixteenth, triplet])[..., None] + [-_ON_TIME, _ON_TIME])
        )
        straight, swung = bounds[..., 1] - bounds[..., 0]
        ticks = np.where(swung > straight, quarters.exact_inverse(triplet), ticks)
    return np.rint(ticks).astype(np.int64).clip(0, song.end_tick)


def _without_picardy_key(keys: np.ndarray, chords: list[Chord]) -> np.ndarray:
    """A major chord at the close of a piece in minor is no change of key."""
    closing = next((row for row in range(len(chords) - 1, -1, -1) if chords[row].root != chords[-1].root), None)
    if closing is None or KEYS[keys[closing]].pitch_class != chords[-1].root:
        return keys
    return np.where(np.arange(len(keys)) > closing, keys[closing], keys)


def _with_home_key(
    findings: Findings, segments: np.ndarray, chords: list[Chord], keys: list[Key], frames: Frames, decoding: Decoding
) -> tuple[Findings, list[Key]]:
    """Also each chord's key again, the home key now with its mode."""
    lengths = segments["last"] - segments["first"]
    index = home_key(segments["key"], lengths)
    at_home = segments["key"] == index
    heard = at_home @ np.add.reduceat(frames.sounds, segments["first"], axis=1, dtype=np.int32).T
    home = with_mode(keys[int(at_home.argmax())], heard, chords)
    other, lead = runner_up(home_votes(segments["key_shares"], lengths), index, heard)
    alternative = Key.from_index(other, home.sharps)
    findings = replace(
        findings, key=home, key_confidence=round(key_confidence(lead, decoding), 3), key_alternative=alternative
    )
    return findings, [
        replace(key, mode=home.mode) if key.index == index else key for key in keys
    ] if home.mode else keys


def _alternatives(
    segments: np.ndarray, chances: np.ndarray, names: list[NamedChord], classes: Vocabulary
) -> list[tuple[Candidate, ...]]:
    """They share the chance that the chord is wrong, and are never likelier than it is."""
    shares = segments["other_probabilities"] * ((1 - chances) / np.maximum(1 - segments["probability"], 1e-3))[:, None]
    shares = np.floor(1000 * np.minimum(shares, chances[:, None])) / 1000
    found: list[tuple[Candidate, ...]] = [()] * len(names)
    rows, ranks = np.nonzero(shares >= _LEAST_ALTERNATIVE)
    for row, other, share in zip(
        rows.tolist(), segments["others"][rows, ranks].tolist(), shares[rows, ranks].tolist(), strict=True
    ):
        following = names[row + 1].chord if row + 1 < len(names) else None
        named = name_in_place_of(classes.chords[other], following, names[row].key)
        if all(named.symbol != known.symbol for known in (names[row], *(other.named for other in found[row]))):
            found[row] += (Candidate(named, share),)
    return found


def _joined(spans: list[ChordSpan]) -> tuple[ChordSpan, ...]:
    """Two segments can come to the same name; the longer one speaks for both."""
    joined = spans[:1]
    for span in spans[1:]:
        last = joined[-1]
        if last.end == span.start and last.named == span.named:
            longer = last if last.end - last.start >= span.end - span.start else span
            joined[-1] = longer._replace(start=last.start, end=span.end)
        else:
            joined.append(span)
    return tuple(joined)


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
