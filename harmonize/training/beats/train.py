"""`harmonize train beats`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from harmonize.beats.decoding import decode
from harmonize.beats.inference import padded, score_beats
from harmonize.beats.model import GROUP, PHASES, BeatTracker, Outputs
from harmonize.beats.onsets import Onsets, find_onsets
from harmonize.beats.settings import LOG_PERIODS, PERIODS_PER_OCTAVE, Decoding, TrackerSettings
from harmonize.beats.task import BeatsTask
from harmonize.errors import HarmonizeError
from harmonize.evaluation.beats import mean_figures, score_piece
from harmonize.store.checkpoints import Checkpoint
from harmonize.training.beats import corpora
from harmonize.training.beats.exercises import make_exercise
from harmonize.training.beats.performing import excerpt, perform
from harmonize.training.beats.pieces import DOWNBEAT, UNKNOWN, Piece
from harmonize.training.loop import Run, Schedule, fit

_TABLES = ("model", "data", "training")
_ON_BEAT_SECONDS = 0.07
# The columns of an excerpt's targets.
_BEAT, _DOWNBEAT, _PERIOD, _BEAT_PHASE, _BAR_PHASE, _HAS_BEATS, _HAS_BARS = range(7)


@dataclass(frozen=True)
class BeatsData:
    onsets: int = 256
    # Each style's share of the excerpts. A user's own pieces are the style `own`.
    mix: dict[str, float] = field(default_factory=lambda: {"own": 1.0})

    def __post_init__(self) -> None:
        if self.onsets < 8 or min(self.mix.values(), default=-1) < 0:
            raise ValueError("onsets must be at least 8, and mix must hold shares that are not negative")


def train_beats(run: Run) -> Checkpoint:
    recipe = run.recipe
    settings, data = recipe.section("model", TrackerSettings), recipe.section("data", BeatsData)
    schedule, decoding = recipe.section("training", Schedule), recipe.section("decoding", Decoding)
    recipe.check_all_used(*_TABLES, "decoding")
    pieces, run.data_versions = corpora.load(run.data)
    sampler = _Sampler([piece for piece in pieces if piece.split == "train"], data)
    held_out = [(piece, find_onsets(piece.playing)) for piece in pieces if piece.split == "validation"]
    torch.manual_seed(run.seed)
    network = BeatTracker(settings).to(run.device)
    length = -(-data.onsets // GROUP) * GROUP

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        columns = zip(*(sampler.draw(rng) for _ in range(schedule.batch)), strict=True)
        inputs, targets = (torch.from_numpy(padded(rows, length)).to(run.device) for rows in columns)
        return _loss(network(inputs), targets)

    def curve() -> dict[str, float]:
        styles = validate(network, held_out, decoding).items()
        return {f"{style}_{name}": row[name] for style, row in styles for name in ("beat", "downbeat") if row[name]}

    fit(run, "beats", network, schedule, batch_loss, curve, _TABLES)
    record = run.record(run.data_versions, validate(network, held_out, decoding))
    return BeatsTask(settings, decoding).save(run.out, network, record)


def validate(network: BeatTracker, pieces: list[tuple[Piece, Onsets]], decoding: Decoding) -> dict[str, Any]:
    """Through the product's decoder, but without the votes of chord changes, which need the harmony model."""
    figures: dict[str, list[tuple[float, float]]] = {}
    all_scores = score_beats(network, [onsets.inputs for _, onsets in pieces], 16)
    for (piece, onsets), scores in zip(pieces, all_scores, strict=True):
        found = decode(onsets.seconds, scores, np.empty(0), decoding)
        beats, downbeats = (found.seconds, found.seconds[found.downbeats]) if found else (np.empty(0), np.empty(0))
        figures.setdefault(piece.style, []).append(score_piece(piece.beats, piece.marks == DOWNBEAT, beats, downbeats))
    return {style: mean_figures(pairs) for style, pairs in figures.items()}


class _Sampler:
    def __init__(self, pieces: list[Piece], data: BeatsData) -> None:
        self._onsets = data.onsets
        self._pieces: dict[str, list[Piece]] = {"exercises": []}
        for piece in pieces:
            self._pieces.setdefault(piece.style, []).append(piece)
        self._styles = [style for style, share in data.mix.items() if share and style in self._pieces]
        if unknown := data.mix.keys() - {*corpora.STYLES.values(), "exercises", "own"}:
            raise HarmonizeError("bad_recipe", f"data.mix has no style {min(unknown)!r}")
        if not self._styles:
            raise HarmonizeError("bad_recipe", f"data.mix gives no share to any of {', '.join(self._pieces)}")
        shares = np.array([data.mix[style] for style in self._styles])
        self._shares = shares / shares.sum()

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        pieces = self._pieces[self._styles[rng.choice(len(self._styles), p=self._shares)]]
        piece = pieces[rng.integers(len(pieces))] if pieces else make_exercise(rng)
        piece = perform(excerpt(piece, self._onsets, rng), rng)
        onsets = find_onsets(piece.playing)
        return onsets.inputs[: self._onsets], make_targets(onsets.seconds[: self._onsets], piece)


def make_targets(seconds: np.ndarray, piece: Piece) -> np.ndarray:
    beats, count = piece.beats, np.arange(len(piece.beats))
    targets = np.zeros((len(seconds), 7), np.float32)
    nearest = np.searchsorted((seconds[1:] + seconds[:-1]) / 2, beats)
    is_struck = np.abs(seconds[nearest] - beats) < _ON_BEAT_SECONDS
    targets[nearest[is_struck], _BEAT] = 1
    targets[nearest[is_struck & (piece.marks == DOWNBEAT)], _DOWNBEAT] = 1
    periods = np.convolve(np.pad(np.log2(np.diff(beats)), 1, "edge"), [0.25, 0.5, 0.25], "valid")
    targets[:, _PERIOD] = np.interp(seconds, (beats[1:] + beats[:-1]) / 2, periods)
    place = np.interp(seconds, beats, count)
    place = np.where(targets[:, _BEAT], np.rint(place), place)
    targets[:, _BEAT_PHASE] = np.rint(PHASES * place) % PHASES
    targets[:, _HAS_BEATS] = (seconds > beats[0] - _ON_BEAT_SECONDS) & (seconds < beats[-1] + _ON_BEAT_SECONDS)
    downbeats = count[piece.marks == DOWNBEAT]
    if len(downbeats) and UNKNOWN not in piece.marks:
        targets[:, _BAR_PHASE] = (PHASES * np.interp(place, downbeats, np.arange(len(downbeats))) + 0.25) // 1 % PHASES
        targets[:, _HAS_BARS] = (place >= downbeats[0]) & (place <= downbeats[-1])
    return targets


def _loss(out: Outputs, targets: Tensor) -> Tensor:
    def yes_or_no(logits: Tensor, column: int) -> Tensor:
        return functional.binary_cross_entropy_with_logits(logits, targets[..., column], reduction="none")

    def one_of(logits: Tensor, column: int) -> Tensor:
        return -logits.log_softmax(-1).gather(-1, targets[..., column, None].long())[..., 0]

    bins = torch.from_numpy(LOG_PERIODS.astype(np.float32)).to(targets.device)
    period = targets[..., _PERIOD, None].clamp(LOG_PERIODS[0], LOG_PERIODS[-1])
    # Shared between the two nearest bins, so that the mean of the answer is the period itself.
    shares = (1 - PERIODS_PER_OCTAVE * (period - bins).abs()).relu()
    of_period = -(shares * out.period.log_softmax(-1)).sum(-1)
    of_beats = yes_or_no(out.beat, _BEAT) + 0.25 * of_period + 0.3 * one_of(out.beat_phase, _BEAT_PHASE)
    of_bars = 1.5 * yes_or_no(out.downbeat, _DOWNBEAT) + 0.25 * one_of(out.bar_phase, _BAR_PHASE)
    has_beats, has_bars = targets[..., _HAS_BEATS], targets[..., _HAS_BARS]
    return (of_beats * has_beats + of_bars * has_bars).sum() / has_beats.sum().clamp(min=1)
