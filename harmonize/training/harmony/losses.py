"""Cross-entropy, and the losses for rare classes that the paper tries or proposes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from harmonize.harmony.model import Logits
from harmonize.harmony.vocabulary import KEY_CLASSES, KEY_TONIC, UNKNOWN

_NEARBY_TOKENS = 16


@dataclass(frozen=True)
class LossSettings:
    loss: Literal["cross_entropy", "focal", "focal_change", "cross_entropy_then_focal", "ldam", "equalisation"] = (
        "cross_entropy"
    )
    change_weight: float = 4.0
    key_weight: float = 1.0
    chord_weight: float = 0.5
    modulation_weight: float = 0.0
    tones_weight: float = 0.0
    # Focal loss (Lin et al. 2017); alpha weighs changes against the frames between them.
    gamma: float = 4.0
    alpha: float = 0.93
    # The share of the steps before cross_entropy_then_focal switches.
    focal_after: float = 0.7
    # LDAM (Cao et al. 2019): the margin of the rarest class, in logits.
    largest_margin: float = 2.0
    # Equalisation (Tan et al. 2020): the chance that a class rarer than `rare_below` is left out as a negative.
    ignore_chance: float = 0.9
    rare_below: float = 0.002


class Lesson(NamedTuple):
    """A teacher's scores for some of a batch's windows, and their share of those windows' loss."""

    rows: Tensor
    logits: Logits
    share: float

    def blend(self, labelled: Tensor, taught: Tensor) -> Tensor:
        return labelled.index_add(0, self.rows, taught - labelled[self.rows], alpha=self.share)


class HarmonyLoss:
    def __init__(self, settings: LossSettings, chord_counts: np.ndarray, device: torch.device) -> None:
        self.settings = settings
        counts = torch.as_tensor(chord_counts, dtype=torch.float32, device=device)
        margins = counts.clamp(min=counts[counts > 0].min()) ** -0.25
        self.margins = margins * settings.largest_margin / margins.max()
        self.is_rare = counts / counts.sum() < settings.rare_below

    def __call__(
        self, logits: Logits, labels: Sequence[Tensor], progress: float, lesson: Lesson | None = None
    ) -> Tensor:
        """`labels` are a batch's, and `progress` is the share of the steps that is done."""
        settings, (change, chord, key, tonicized, tones, tones_weight) = self.settings, labels
        focal = settings.loss == "focal" or (
            settings.loss == "cross_entropy_then_focal" and progress >= settings.focal_after
        )

        change_loss = functional.binary_cross_entropy_with_logits(
            logits.change.float(), (change == 1).float(), reduction="none"
        )
        if focal or settings.loss == "focal_change":
            change_loss = self._focus(change_loss) * torch.where(change == 1, settings.alpha, 1 - settings.alpha)
        chord_logits = self._favour_rare(logits.chord.float(), chord.clamp(min=0))
        chord_loss = self._cross_entropy(chord_logits, chord)
        key_loss = self._key_loss(logits.key.float(), key, tonicized)
        if focal:
            chord_loss, key_loss = self._focus(chord_loss), self._focus(key_loss)
        if lesson:
            rows, taught = lesson.rows, lesson.logits
            soft_change = functional.binary_cross_entropy_with_logits(
                logits.change[rows].float(), taught.change.float().sigmoid(), reduction="none"
            )
            change_loss = lesson.blend(change_loss, soft_change)
            chord_loss = lesson.blend(chord_loss, _soft_cross_entropy(logits.chord[:, rows], taught.chord))
            key_loss = lesson.blend(key_loss, _soft_cross_entropy(logits.key[:, rows], taught.key))
        return (
            settings.change_weight * _mean_known(change_loss, change)
            + settings.chord_weight * _mean_known(chord_loss, chord)
            + settings.key_weight * _mean_known(key_loss, key)
            + settings.tones_weight * _tones_loss(logits.tones.float(), tones, tones_weight)
            + settings.modulation_weight * _modulation_loss(logits.modulation.float(), key)
        )

    def _focus(self, loss: Tensor) -> Tensor:
        return (1 - torch.exp(-loss)).clamp(min=1e-6) ** self.settings.gamma * loss

    def _favour_rare(self, logits: Tensor, target: Tensor) -> Tensor:
        if self.settings.loss == "ldam":
            return logits.scatter_add(0, target[None], -self.margins[target][None])
        if self.settings.loss == "equalisation":
            ignored = self.is_rare[:, None, None] & (
                torch.rand(*logits.shape[:2], 1, device=logits.device) < self.settings.ignore_chance
            )
            ignored = ignored.expand_as(logits).scatter(0, target[None], False)
            return logits.masked_fill(ignored, -1e4)
        return logits

    def _cross_entropy(self, logits: Tensor, target: Tensor) -> Tensor:
        return logits.logsumexp(0) - _pick(logits, target)

    def _key_loss(self, logits: Tensor, key: Tensor, tonicized: Tensor) -> Tensor:
        if len(logits) != KEY_CLASSES:
            return self._cross_entropy(logits, key)
        # The key's own loss, plus that of the tonicized tonic within the key where a corpus gives it.
        by_key = logits.unflatten(0, (-1, 12))
        keys = by_key.logsumexp(1)
        tonic = torch.as_tensor(KEY_TONIC, device=key.device)[key]
        within = _pick(keys, key) - _pick(logits, key * 12 + (tonicized - tonic) % 12)
        return self._cross_entropy(keys, key) + within * (tonicized != UNKNOWN)


def _soft_cross_entropy(logits: Tensor, taught: Tensor) -> Tensor:
    return -(taught.float().softmax(0) * logits.float().log_softmax(0)).sum(0)


def _modulation_loss(logits: Tensor, key: Tensor) -> Tensor:
    changed = (key[:, 1:] != key[:, :-1]) & (key[:, 1:] != UNKNOWN) & (key[:, :-1] != UNKNOWN)
    nearby = functional.max_pool1d(changed.float(), 2 * _NEARBY_TOKENS, stride=1, padding=_NEARBY_TOKENS)
    return _mean_known(functional.binary_cross_entropy_with_logits(logits, nearby, reduction="none"), key)


def _tones_loss(logits: Tensor, tones: Tensor, weight: Tensor) -> Tensor:
    """`weight` is each window's."""
    bits = 2 ** torch.arange(len(logits), device=tones.device)[:, None, None]
    loss = functional.binary_cross_entropy_with_logits(logits, (tones // bits % 2).float(), reduction="none")
    return _mean_known(loss.sum(0) * weight[:, None], tones)


def _pick(logits: Tensor, target: Tensor) -> Tensor:
    return logits.gather(0, target.clamp(min=0)[None])[0]


def _mean_known(loss: Tensor, target: Tensor) -> Tensor:
    known = target != UNKNOWN
    return (loss * known).sum() / known.sum().clamp(min=1)
