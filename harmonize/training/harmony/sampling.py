"""Training windows, drawn and varied on the fly."""

from dataclasses import dataclass, field, replace
from random import Random
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from harmonize.errors import HarmonizeError
from harmonize.harmony.frames import Row, frame_song
from harmonize.harmony.settings import HarmonySettings
from harmonize.harmony.vocabulary import CHORDS, KEYS, UNKNOWN
from harmonize.music.song import Song
from harmonize.training.harmony import augmenting
from harmonize.training.harmony.arranging.composing import MADE_UP, Composer
from harmonize.training.harmony.corpora.progressions import Progression
from harmonize.training.harmony.pieces import OWN, Piece, labels_at

CORPUS_STYLES = ("classical", "pop", "performed", "band", "rock", "karaoke", "jazz", "charts")
# Made from the pieces of other styles, from progressions, or from nothing.
_DERIVED = ("melody", *MADE_UP)
_ENSEMBLES = ("band", "rock", "karaoke", "jazz", "charts")
# The chance that a window is played without a click; 0.1 for the other styles.
_FREELY_PLAYED = {"performed": 0.8, "band": 0.3, "jazz": 0.25}
_CONTEXT_QUARTERS = 28
_MARK = 0.3


@dataclass(frozen=True)
class HarmonyData:
    corpus: Literal["mixed", "bps-fh", "own"] = "mixed"
    # For bps-fh: the sonatas whose number leaves this remainder when divided by 4 are the test fold.
    fold: int = 1
    # The share of windows from each style. A set that is not named gets the mean share.
    mix: dict[str, float] = field(default_factory=dict)
    # This share of the steps has two or four times as many windows, as short as a sketch gets, from `short_mix`.
    short_share: float = 0.0
    short_mix: dict[str, float] = field(default_factory=dict)
    # How far a style's labels are trusted to name the extensions that are played; 1 where it is not listed.
    trusted_tones: dict[str, float] = field(default_factory=dict)
    # How many progressions MMA plays, for the style `charts`.
    played_charts: int = 0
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
        if self.short_share > 1 or (self.short_share and not self.short_mix):
            raise ValueError("short_share must be at most 1, and needs a short_mix")


class Batch(NamedTuple):
    frames: np.ndarray  # (windows, features, frames)
    change: np.ndarray  # (windows, frames): 0, 1 or UNKNOWN
    chord: np.ndarray  # (windows, tokens), as are the next three
    key: np.ndarray
    tonicized: np.ndarray
    tones: np.ndarray
    tones_weight: np.ndarray  # (windows,)


def style_named(name: str, present: set[str]) -> str:
    """The style that a recipe means by a name. A user's set needs OWN before its name only if we have that name too."""
    if name in present or name in _DERIVED:
        return name
    if OWN + name in present:
        return OWN + name
    if name not in CORPUS_STYLES:
        known = ", ".join(sorted({*present, *_DERIVED}))
        raise HarmonizeError("bad_recipe", f"there is no style or set named {name!r}; there are {known}")
    return name


class Mix:
    """With `whole`, a style that is present and not listed gets the mean share."""

    def __init__(self, listed: dict[str, float], present: set[str], whole: bool = True) -> None:
        named = {style_named(name, present): share for name, share in listed.items()}
        shares = {style: share for style, share in named.items() if style in present}
        usual = np.mean(list(shares.values())) if shares else 1.0
        shares = {style: shares.get(style, usual * whole) for style in sorted(present)}
        shares |= {style: share for style, share in named.items() if style in _DERIVED}
        if min(shares.values()) < 0 or not sum(shares.values()):
            raise HarmonizeError("bad_recipe", "a mix must give each style a number from 0 up, and some style more")
        self.styles, self._bounds = list(shares), np.cumsum(list(shares.values()))[:-1] / sum(shares.values())

    def draw(self, size: int, rng: Generator) -> list[str]:
        # Evenly spaced draws keep every batch close to the mix.
        return [self.styles[draw] for draw in np.searchsorted(self._bounds, (rng.random() + np.arange(size)) / size)]


class Mixes(NamedTuple):
    usual: Mix
    short: Mix | None


class Sampler:
    def __init__(
        self, pieces: list[Piece], progressions: list[Progression], data: HarmonyData, settings: HarmonySettings
    ) -> None:
        self.pieces, self.data, self.settings = pieces, data, settings
        self.composer = Composer(progressions)
        styles = np.array([piece.style for piece in pieces])
        size = np.array([float(piece.song.timeline.quarters(piece.song.end_tick)) ** 0.8 for piece in pieces])
        size *= [data.augmentednet_weight if "/AN/" in piece.name else 1 for piece in pieces]
        self.present = set(styles.tolist())
        self._chances = {style: np.cumsum(size * (styles == style)) for style in self.present}
        self._chances["melody"] = self._chances.get("pop", np.cumsum(size))
        self._trust = {style_named(name, self.present): trust for name, trust in data.trusted_tones.items()}
        # A checkpoint that is trained further may know other chords than today's.
        classes = settings.classes
        self._classes = np.array([*(classes.chord_class(*classes.nearest(chord)[:3]) for chord in CHORDS), UNKNOWN])

    def mixes(self, usual: dict[str, float], short: dict[str, float]) -> Mixes:
        return Mixes(Mix(usual, self.present), Mix(short, self.present, whole=False) if self.data.short_share else None)

    def draw(self, mixes: Mixes, size: int, rng: Generator) -> tuple[list[str], Batch]:
        """A batch, and the style of each window."""
        mix, shortened = mixes.usual, 1
        if mixes.short and rng.random() < self.data.short_share:
            mix, shortened = mixes.short, int(rng.choice([2, 4]))
        styles = mix.draw(size * shortened, rng)
        windows = [self._window(style, self.settings.window_frames // shortened, rng) for style in styles]
        trust = np.array([self._trust.get(style, 1) for style in styles], np.float32)
        return styles, Batch(*map(np.stack, zip(*windows, strict=True)))._replace(tones_weight=trust)

    def _window(self, style: str, size: int, rng: Generator) -> Batch:
        is_short = size < self.settings.window_frames
        if style in MADE_UP:
            quarters = round(
                size / 4 * (rng.choice([0.25, 0.5, 0.5, 0.75, 1, 1]) if is_short else rng.uniform(0.7, 1.5))
            )
            song, labels = self.composer.compose(style, max(quarters, 1), Random(int(rng.integers(2**62))))
            place = 0.0 if is_short else rng.choice([0, rng.random(), 1])
            return self._frame(*self._vary(song, labels, style, 1.0, rng), None, place, size, rng)
        chances = self._chances[style]
        piece = self.pieces[np.searchsorted(chances, rng.random() * chances[-1], side="right")]
        scale = rng.choice([1, 2, 0.5], p=[0.8, 0.1, 0.1]) if self.data.vary and style != "performed" else 1
        quarter = piece.song.timeline.ticks_per_beat / scale
        length, context = 1.2 * quarter * size / 4, _CONTEXT_QUARTERS * quarter
        if is_short:
            length, context = quarter * size / 4 * rng.uniform(0.4, 1), 0
        first, last = piece.song.notes["start"][0], piece.song.end_tick
        # Drawing past both ends and clipping gives openings and endings their due.
        latest = max(first, last - length)
        start = np.clip(rng.uniform(first - length / 3, latest + length / 3), first, latest)
        song, labels = augmenting.excerpt(piece.song, piece.labels, int(start - context), int(start + length + context))
        place = 0.0 if start == first else 1.0 if start == latest else rng.uniform(0.35, 0.65)
        # People bring excerpts too, whose own ends say little.
        whole = piece.song if style != "melody" and not is_short and rng.random() < 0.8 else None
        window = self._frame(*self._vary(song, labels, style, float(scale), rng), whole, place, size, rng)
        if "/DLC/" in piece.name and not self.settings.reads_piano_roll and rng.random() < self.data.marked_dlc:
            rows = [self.settings.features.index(row.name.lower()) for row in (Row.GIVEN_MAJOR, Row.GIVEN_MINOR)]
            window.frames.reshape(12, -1, size)[:, rows] -= _MARK
        return window

    def _vary(self, song: Song, labels: np.ndarray, style: str, scale: float, rng: Generator) -> augmenting.Labelled:
        if style == "melody":
            song = replace(song, notes=augmenting.top_line(song.notes))
        if self.data.vary:
            plain = style in ("classical", "pop")
            if rng.random() < (0.7 if style in (*_ENSEMBLES, "performed") and style != "charts" else 0.25 * plain):
                song = augmenting.thin(song, rng)
            if style in _ENSEMBLES and rng.random() < 0.5:
                song = augmenting.rescore(song, rng)
            if rng.random() < 0.3:
                song = augmenting.retouch(song, rng)
            if (plain or style in MADE_UP) and rng.random() < 0.05:
                song = augmenting.add_pedal(song, labels, rng)
            if rng.random() < _FREELY_PLAYED.get(style, 0.1):
                song, labels = augmenting.perform(song, labels, scale * np.exp(rng.uniform(-0.3, 0.3)), rng)
            else:
                if style != "performed" and rng.random() < 0.1:
                    song, labels = augmenting.lose_bar_lines(song, labels, rng)
                if scale != 1:
                    song, labels = augmenting.rescale(song, labels, scale)
                if rng.random() < (0.25 if style in MADE_UP else 0.12):
                    song = augmenting.roughen(song, rng.uniform(0, 0.025), rng)
        if self.settings.vocabulary == "functions":
            return augmenting.transpose(song, labels, int(rng.integers(-3, 7)))
        return song, labels

    def _frame(
        self, song: Song, labels: np.ndarray, whole: Song | None, place: float, size: int, rng: Generator
    ) -> Batch:
        """The window that lies `place` of the way through the song."""
        hint, labels = None, labels.copy()
        if not self.settings.reads_piano_roll and (labels["key"] != UNKNOWN).all() and rng.random() < 0.05:
            # Teaches the network to read everything in a key that it is given.
            hint = KEYS[rng.choice(labels["key"])]
            labels["key"] = hint.index
        if self.settings.vocabulary == "absolute":
            labels["chord"] = self._classes[labels["chord"]]
        frames = frame_song(song, self.settings.features, hint, whole)
        per_token = self.settings.frames_per_token
        first = round(place * max(len(frames.grid) - size, 0) / per_token) * per_token
        return cut_window(frames.inputs, frames.grid.edges, labels, first, size, self.settings)


def cut_window(
    features: np.ndarray, edges: np.ndarray, labels: np.ndarray, first: int, size: int, settings: HarmonySettings
) -> Batch:
    window = np.zeros((len(features), size), np.float32)
    count = min(size, features.shape[1] - first)
    window[:, :count] = features[:, first : first + count]
    middles = np.full(size + 1, -1.0)
    middles[1 : count + 1] = (edges[first : first + count] + edges[first + 1 : first + count + 1]) / 2
    if first:
        middles[0] = (edges[first - 1] + edges[first]) / 2
    found = labels_at(labels, middles)
    chord, tones = found["chord"].astype(np.int64), found["tones"]
    change = chord[1:] != chord[:-1]
    if settings.vocabulary == "functions":
        change |= found["key"][1:] != found["key"][:-1]
    elif settings.tones_head:
        change |= (tones[1:] != tones[:-1]) & (tones[1:] != UNKNOWN) & (tones[:-1] != UNKNOWN)
    tokens = found[settings.frames_per_token :: settings.frames_per_token]
    known = (chord[1:] != UNKNOWN) & (chord[:-1] != UNKNOWN)
    by_token = [tokens[name].astype(np.int64) for name in ("chord", "key", "tonicized", "tones")]
    return Batch._make([window, np.where(known, change, UNKNOWN), *by_token, np.ones((), np.float32)])
