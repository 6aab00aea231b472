"""A song as the network reads it: an array of (features, frames).

Pitch-class features measure register against the piece itself, so transposing a song only rotates them.
"""

from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property

import numpy as np

from harmonize.harmony.note_spans import NO_PITCH, PIANO_KEYS, NoteSpans
from harmonize.music.grid import Grid, find_grid
from harmonize.music.song import Song
from harmonize.theory.key import Key


class Row(IntEnum):
    """The features of each pitch class in each frame. A checkpoint lists those that it reads, in lower case."""

    SOUNDS = 0
    DOUBLING = auto()
    HELD = auto()  # by a key, and not only by the pedal
    ONSETS = auto()
    LOW_SOUNDS = auto()
    LOW_ONSETS = auto()
    CHORDAL = auto()  # in a part that plays chords
    BASS = auto()
    HELD_BASS = auto()
    TOP = auto()
    AROUND = auto()
    OFF_GRID = auto()
    BAR_ACCENT = auto()
    BEAT_ACCENT = auto()
    # Set on the tonic of a key that is given.
    GIVEN_MAJOR = auto()
    GIVEN_MINOR = auto()
    PASSING = auto()
    FALLING = auto()
    LEADING = auto()
    HIGH = auto()
    LONG_ONSETS = auto()
    LOUDNESS = auto()
    BLOCK = auto()  # struck and let go together with other notes
    # The same in every frame: the bass of the piece's first and of its last chord, which speak for its tonic.
    FIRST_BASS = auto()
    LAST_BASS = auto()
    # Likewise all of its first and its last bar. A network knows its training pieces by these, so no recipe has them.
    OPENING = auto()
    CLOSING = auto()


PIANO_ROLL = ("piano_roll",)
_NAMES = tuple(row.name.lower() for row in Row)
INPUTS = {
    "piano_roll": PIANO_ROLL,
    "pitch_classes": _NAMES[: Row.PASSING],
    "voices": _NAMES[: Row.BLOCK],
    "whole": _NAMES[: Row.OPENING],
}
# These tell of the key, the meter or the bars around, and not of a frame's own notes.
CONTEXT_FEATURES = (*_NAMES[Row.AROUND : Row.PASSING], *_NAMES[Row.FIRST_BASS :])
# General MIDI's agogo, and its programs from the woodblock up, are percussion and sound effects.
_AGOGO, _WOODBLOCK = 113, 115
_CONTEXT_FRAMES = 128


@dataclass(frozen=True)
class Frames:
    grid: Grid
    inputs: np.ndarray
    sounds: np.ndarray  # (12, frames): whether each pitch class sounds
    basses: np.ndarray  # (frames,): the lowest pitch class, where any sounds
    pedalled: np.ndarray  # (frames,): how many pitch classes only the pedal holds
    is_ensemble: bool

    @cached_property
    def sounding(self) -> np.ndarray:
        """How many pitch classes sound in each frame."""
        return np.count_nonzero(self.sounds, axis=0)


def frame_height(features: tuple[str, ...]) -> int:
    if features != PIANO_ROLL and (unknown := set(features) - set(_NAMES)):
        raise ValueError(f"there is no feature named {min(unknown)}")
    return PIANO_KEYS if features == PIANO_ROLL else 12 * len(features)


def frame_song(song: Song, features: tuple[str, ...], key: Key | None = None, whole: Song | None = None) -> Frames:
    """`key` tells a pitch-class network which key to read the song in. `whole` is what the song is an excerpt of."""
    song = pitched_part(song)
    return frame_on_grid(song, find_grid(song), features, key, whole or song)


def pitched_part(song: Song) -> Song:
    pitched = (song.notes["program"] < _WOODBLOCK) & (song.notes["program"] != _AGOGO)
    return replace(song, notes=song.notes[pitched]) if pitched.any() and not pitched.all() else song


def frame_on_grid(song: Song, grid: Grid, features: tuple[str, ...], key: Key | None, whole: Song) -> Frames:
    spans = NoteSpans(song.notes, grid)
    sounds, bass = spans.share(spans.release), spans.lowest(spans.release, spans.pitch)
    if features == PIANO_ROLL:
        inputs, held = spans.piano_roll(), sounds
    else:
        inputs = _pitch_class_features(spans, sounds, bass, grid, key)
        held = inputs[:, Row.HELD]
        inputs[:, Row.FIRST_BASS :] = _outer_basses(whole)[..., None]
        if features != INPUTS["whole"]:
            bars = np.broadcast_to(_outer_bars(whole)[..., None], (12, 2, len(grid)))
            inputs = np.concatenate([inputs, bars], 1, dtype=np.float32)[:, [_NAMES.index(name) for name in features]]
    is_sounding = sounds > 0.01
    return Frames(
        grid,
        inputs.reshape(-1, len(grid)),
        is_sounding,
        (bass % 12).astype(np.uint8),
        (is_sounding & (held <= 0.01)).sum(0, np.uint8),
        bool(np.count_nonzero(np.bincount(song.notes["program"])) > 2),
    )


def _pitch_class_features(
    spans: NoteSpans, sounds: np.ndarray, bass: np.ndarray, grid: Grid, key: Key | None
) -> np.ndarray:
    out = np.zeros((12, Row.OPENING, spans.count), np.float32)
    frame = np.arange(spans.count)
    usual_bass = np.median(bass[bass != NO_PITCH])
    lowness = 1 / (1 + np.exp((spans.pitch - usual_bass - 7) / 3))

    out[:, Row.SOUNDS] = np.minimum(sounds, 1)
    out[:, Row.DOUBLING] = np.log1p(sounds)
    out[:, Row.HELD] = np.minimum(spans.share(spans.end), 1)
    out[:, Row.ONSETS] = np.log1p(spans.onsets())
    out[:, Row.LOW_SOUNDS] = np.minimum(spans.share(spans.release, lowness), 1.5)
    out[:, Row.LOW_ONSETS] = np.minimum(spans.onsets(lowness), 1.5)
    out[:, Row.CHORDAL] = np.log1p(spans.share(spans.release, spans.chordal_weight()))
    held_bass, top = spans.lowest(spans.end, spans.pitch), spans.lowest(spans.end, 127 - spans.pitch)
    out[bass % 12, Row.BASS, frame] = bass != NO_PITCH
    # Deeper than usual counts for more, which tells a true bass from the bottom of an afterbeat.
    out[held_bass % 12, Row.HELD_BASS, frame] = np.clip(1 + (usual_bass - held_bass) / 16, 0.1, 2) * (
        held_bass != NO_PITCH
    )
    out[(127 - top) % 12, Row.TOP, frame] = top != NO_PITCH

    # The pitch classes of the bars around, which a window's edge would otherwise hide.
    total = np.pad(out[:, Row.SOUNDS].cumsum(1), ((0, 0), (1, 0)))
    around = (
        total[:, np.minimum(frame + _CONTEXT_FRAMES, spans.count)] - total[:, np.maximum(frame - _CONTEXT_FRAMES, 0)]
    )
    out[:, Row.AROUND] = np.sqrt(np.maximum(around, 0) / (around.max(0) + 1e-3))
    if grid.accents is None:
        out[:, Row.OFF_GRID] = 0.5
    else:
        out[:, Row.BAR_ACCENT] = 0.5 * grid.accents[0] + 0.5 * grid.accents[1]
        out[:, Row.BEAT_ACCENT] = 0.5 * grid.accents[2]
    if key is not None:
        out[key.pitch_class, Row.GIVEN_MINOR if key.minor else Row.GIVEN_MAJOR] = 1
    out[:, Row.BLOCK] = np.minimum(spans.share(spans.end, spans.block_weight()), 1)
    _add_voice_features(out, spans, sounds, 127 - np.median(top[top != NO_PITCH]))
    return out


def _outer_basses(song: Song) -> np.ndarray:
    """(12, 2): marks the pitch class that is lowest and longest in the first two beats, and from the last onset on."""
    start, release, beat = song.notes["start"], song.notes["release"], song.timeline.ticks_per_beat
    marks = []
    for first, last in ((start[0], start[0] + 2 * beat), (start[-1], start[-1] + 4 * beat)):
        notes = song.notes[(start < last) & (release >= first)]
        length = np.minimum(notes["release"], last) - np.maximum(notes["start"], first)
        weight = np.bincount(notes["pitch"] % 12, length * np.exp2((notes["pitch"].min() - notes["pitch"]) / 6), 12)
        marks.append(0.5 * (weight >= 0.99 * weight.max()))
    return np.column_stack(marks)


def _outer_bars(song: Song) -> np.ndarray:
    """(12, 2): the pitch classes of the first and of the last bar, the low and the long ones counting most."""
    start, bar = song.notes["start"], 4 * song.timeline.ticks_per_beat
    first, last = np.searchsorted(start, [start[0] + bar - bar // 16, start[-1] - bar // 2])
    profiles = []
    for notes in (song.notes[: max(first, 1)], song.notes[last:]):
        weight = np.minimum(notes["release"] - notes["start"], bar) * np.exp2(
            (notes["pitch"].min() - notes["pitch"]) / 10
        )
        profile = np.bincount(notes["pitch"] % 12, weight, 12)
        profiles.append(0.7 * profile / profile.max())
    return np.column_stack(profiles)


def _add_voice_features(out: np.ndarray, spans: NoteSpans, sounds: np.ndarray, usual_top: float) -> None:
    """What tells a melody's passing notes from the harmony, and is lost when octaves are folded together."""
    before, after = spans.steps()
    passing, falling, leading = before.any(0) & after.any(0), after[0] | after[1], after[2]
    highness = 1 / (1 + np.exp((usual_top - 4 - spans.pitch) / 2))
    for row, weight in {Row.PASSING: passing, Row.FALLING: falling, Row.LEADING: leading, Row.HIGH: highness}.items():
        out[:, row] = np.minimum(spans.share(spans.end, weight.astype(np.float64)), 1)
    out[:, Row.LONG_ONSETS] = np.minimum(spans.onsets(np.log2(1 + spans.end - spans.start)), 6) / 4
    loudness = np.clip(spans.velocity / spans.velocity.mean(), 0.5, 1.5)
    out[:, Row.LOUDNESS] = 2 * (spans.share(spans.release, loudness) - sounds) / np.maximum(sounds, 1)
