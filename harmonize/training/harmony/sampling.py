"""Training windows, drawn and varied on the fly."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from harmonize.harmony.frames import KEY_FEATURES, frame_song
from harmonize.harmony.settings import HarmonySettings
from harmonize.harmony.vocabulary import KEYS, UNKNOWN
from harmonize.music.song import Song
from harmonize.training.harmony import augmenting
from harmonize.training.harmony.arranging import arrange, top_line
from harmonize.training.harmony.loops import make_loop, make_sketch
from harmonize.training.harmony.pieces import Piece, labels_at

# Made from the pieces of other styles, or from nothing.
_DERIVED = ("arranged", "melody", "loops", "sketches")
_CONTEXT_QUARTERS = 28
_MARK = 0.3


@dataclass(frozen=True)
class HarmonyData:
    corpus: Literal["mixed", "bps-fh", "own"] = "mixed"
    # For bps-fh: the sonatas whose number leaves this remainder when divided by 4 are the test fold.
    fold: int = 1
    # The share of windows from each style. A set that is not named gets the mean share.
    mix: dict[str, float] = field(default_factory=dict)
    # How many times likelier a window of the AugmentedNet collection is than one of the DLC.
    augmentednet_weight: float = 1.0
    # The share of the DLC's windows that carry a mark, so that its labelling habits are not taken for everyone's.
    marked_dlc: float = 0.0
    # With False, windows are only transposed.
    vary: bool = True
    # A folder or Hub source whose weights training starts from; its [model] replaces the recipe's.
    start_from: str = ""

    def __post_init__(self) -> None:
        if self.fold > 3:
            raise ValueError("fold must be 0, 1, 2 or 3")
        if not all(isinstance(share, int | float) and share >= 0 for share in self.mix.values()):
            raise ValueError("mix must give each style a number from 0 up")


class Batch(NamedTuple):
    frames: np.ndarray  # (windows, features, frames)
    change: np.ndarray  # (windows, frames): 0, 1 or UNKNOWN
    chord: np.ndarray  # (windows, tokens), as are the rest
    key: np.ndarray
    tonicized: np.ndarray


class Sampler:
    def __init__(self, pieces: list[Piece], data: HarmonyData, settings: HarmonySettings) -> None:
        self.pieces, self.data, self.settings = pieces, data, settings
        styles = np.array([piece.style for piece in pieces])
        size = np.array([float(piece.song.timeline.quarters(piece.song.end_tick)) ** 0.8 for piece in pieces])
        size *= [data.augmentednet_weight if "/AN/" in piece.name else 1 for piece in pieces]
        present = sorted(set(styles.tolist()))
        listed = [data.mix[style] for style in present if style in data.mix]
        shares = {style: data.mix.get(style, np.mean(listed) if listed else 1.0) for style in present}
        shares |= {style: data.mix[style] for style in _DERIVED if style in data.mix}
        self.styles, self.shares = list(shares), np.array(list(shares.values())) / sum(shares.values())
        base = styles == "pop" if "pop" in present else True
        self.chances = {style: np.cumsum(size * (base if style in _DERIVED else styles == style)) for style in shares}

    def draw_styles(self, size: int, rng: Generator) -> list[str]:
        # Evenly spaced draws keep every batch close to the mix.
        draws = np.searchsorted(np.cumsum(self.shares)[:-1], (rng.random() + np.arange(size)) / size)
        return [self.styles[draw] for draw in draws]

    def batch(self, styles: list[str], rng: Generator) -> Batch:
        return Batch(*map(np.stack, zip(*(self._window(style, rng) for style in styles), strict=True)))

    def _window(self, style: str, rng: Generator) -> Batch:
        if style == "loops":
            return self._frame(*self._vary(*make_loop(rng), style, 1.0, rng), 0.0, rng)
        if style == "sketches":
            return self._frame(*self._vary(*make_sketch(rng), style, 1.0, rng), rng.choice([0, rng.random(), 1]), rng)
        chances = self.chances[style]
        piece = self.pieces[np.searchsorted(chances, rng.random() * chances[-1], side="right")]
        scale = rng.choice([1, 2, 0.5], p=[0.8, 0.1, 0.1]) if self.data.vary and style != "performed" else 1
        quarter = piece.song.timeline.ticks_per_beat / scale
        length, context = 1.2 * quarter * self.settings.window_frames / 4, _CONTEXT_QUARTERS * quarter
        if self.data.vary and rng.random() < 0.02:
            length, context = quarter * rng.uniform(8, 40), 0
        first, last = piece.song.notes["start"][0], piece.song.end_tick
        # Drawing past both ends and clipping gives openings and endings their due.
        latest = max(first, last - length)
        start = np.clip(rng.uniform(first - length / 3, latest + length / 3), first, latest)
        song, labels = augmenting.excerpt(piece.song, piece.labels, int(start - context), int(start + length + context))
        place = 0.0 if start == first else 1.0 if start == latest else rng.uniform(0.35, 0.65)
        window = self._frame(*self._vary(song, labels, style, float(scale), rng), place, rng)
        if "/DLC/" in piece.name and not self.settings.reads_piano_roll and rng.random() < self.data.marked_dlc:
            window.frames.reshape(12, -1, self.settings.window_frames)[:, KEY_FEATURES] -= _MARK
        return window

    def _vary(self, song: Song, labels: np.ndarray, style: str, scale: float, rng: Generator) -> augmenting.Labelled:
        if style == "arranged":
            song, labels = arrange(song, labels, rng)
        elif style == "melody":
            song = replace(song, notes=top_line(song.notes))
        if self.data.vary:
            plain = style in ("classical", "pop")
            if rng.random() < (0.8 if style in ("band", "performed") else 0.25 * plain):
                song = augmenting.thin(song, rng)
            if rng.random() < 0.3:
                song = augmenting.retouch(song, rng)
            if plain and rng.random() < 0.06:
                song = augmenting.add_pedal(song, labels, rng)
            if rng.random() < {"performed": 0.8, "band": 0.4, "arranged": 0.35}.get(style, 0.1):
                song, labels = augmenting.perform(song, labels, scale * np.exp(rng.uniform(-0.3, 0.3)), rng)
            else:
                if style != "performed" and rng.random() < 0.1:
                    song, labels = augmenting.lose_bar_lines(song, labels, rng)
                if scale != 1:
                    song, labels = augmenting.rescale(song, labels, scale)
                if rng.random() < (0.5 if style == "arranged" else 0.12):
                    song = augmenting.roughen(song, rng.uniform(0, 0.025), rng)
        if self.settings.vocabulary == "functions":
            return augmenting.transpose(song, labels, int(rng.integers(-3, 7)))
        return song, labels

    def _frame(self, song: Song, labels: np.ndarray, place: float, rng: Generator) -> Batch:
        """The window that lies `place` of the way through the song."""
        hint = None
        if not self.settings.reads_piano_roll and (labels["key"] != UNKNOWN).all() and rng.random() < 0.05:
            # Teaches the network to read everything in a key that it is given.
            hint = KEYS[rng.choice(labels["key"])]
            labels = labels.copy()
            labels["key"] = hint.index
        frames = frame_song(song, self.settings.features, hint)
        size, per_token = self.settings.window_frames, self.settings.frames_per_token
        first = round(place * max(len(frames.grid) - size, 0) / per_token) * per_token
        return cut_window(frames.inputs, frames.grid.edges, labels, first, self.settings)


def cut_window(
    features: np.ndarray, edges: np.ndarray, labels: np.ndarray, first: int, settings: HarmonySettings
) -> Batch:
    size, per_token = settings.window_frames, settings.frames_per_token
    window = np.zeros((len(features), size), np.float32)
    count = min(size, features.shape[1] - first)
    window[:, :count] = features[:, first : first + count]
    middles = np.full(size + 1, -1.0)
    middles[1 : count + 1] = (edges[first : first + count] + edges[first + 1 : first + count + 1]) / 2
    if first:
        middles[0] = (edges[first - 1] + edges[first]) / 2
    found = labels_at(labels, middles)
    chord = found["chord"].astype(np.int64)
    change = chord[1:] != chord[:-1]
    if settings.vocabulary == "functions":
        change |= found["key"][1:] != found["key"][:-1]
    tokens = found[per_token::per_token]
    known = (chord[1:] != UNKNOWN) & (chord[:-1] != UNKNOWN)
    return Batch(
        window,
        np.where(known, change, UNKNOWN),
        *(tokens[name].astype(np.int64) for name in ("chord", "key", "tonicized")),
    )
