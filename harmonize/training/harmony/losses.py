"""Cross-entropy, and the losses for rare classes that the paper tries or proposes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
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
        chord_loss = _cross_entropy(chord_logits, chord)
        key_loss = _key_loss(logits.key.float(), key, tonicized)
        chord_loss, key_loss = (self._focus(loss) if focal else loss for loss in (chord_loss, key_loss))
        parts = {
            "change": (settings.change_weight, change_loss, change),
            "chord": (settings.chord_weight, chord_loss, chord),
            "key": (settings.key_weight, key_loss, key),
            "tones": (settings.tones_weight, _tones_loss(logits.tones.float(), tones) * tones_weight[:, None], tones),
            "modulation": (settings.modulation_weight, _modulation_loss(logits.modulation.float(), key), key),
        }
        total = change_loss.new_zeros(())
        for name, (weight, loss, target) in parts.items():
            known = (target != UNKNOWN).float()
            if lesson:
                # The teacher also speaks where there is no label.
                known[lesson.rows] *= 1 - lesson.share
                taught = _taught_loss(name, getattr(logits, name)[lesson.rows], getattr(lesson.logits, name))
                loss = torch.cat([loss, taught])
                known = torch.cat([known, torch.full_like(taught, lesson.share)])
            total = total + weight * (loss * known).sum() / known.sum().clamp(min=1)
        return total

    def _focus(self, loss: Tensor) -> Tensor:
        return (1 - torch.exp(-loss)).clamp(min=1e-6) ** self.settings.gamma * loss

    def _favour_rare(self, logits: Tensor, target: Tensor) -> Tensor:
        if self.settings.loss == "ldam":
            return logits.scatter_add(2, target[..., None], -self.margins[target][..., None])
        if self.settings.loss == "equalisation":
            ignored = self.is_rare & (
                torch.rand(len(logits), 1, logits.shape[2], device=logits.device) < self.settings.ignore_chance
            )
            ignored = ignored.expand_as(logits).scatter(2, target[..., None], False)
            return logits.masked_fill(ignored, -1e4)
        return logits


def _cross_entropy(logits: Tensor, target: Tensor) -> Tensor:
    return -_pick(logits.log_softmax(2), target)


def _key_loss(logits: Tensor, key: Tensor, tonicized: Tensor) -> Tensor:
    if logits.shape[2] != KEY_CLASSES:
        return _cross_entropy(logits, key)
    # That of the key and its tonicized tonic together; where a corpus gives no such tonic, any will do.
    own = logits.log_softmax(2).gather(2, key.clamp(min=0)[..., None] * 12 + torch.arange(12, device=key.device))
    tonic = _key_tonics(key.device)[key]
    return -torch.where(tonicized == UNKNOWN, own.logsumexp(2), _pick(own, (tonicized - tonic) % 12))


@cache
def _key_tonics(device: torch.device) -> Tensor:
    """Copying to a GPU would make every step wait for it."""
    return torch.as_tensor(KEY_TONIC, device=device)


def _taught_loss(head: str, logits: Tensor, taught: Tensor) -> Tensor:
    if head in ("chord", "key"):
        return -(taught.softmax(2) * logits.log_softmax(2)).sum(2).float()
    loss = functional.binary_cross_entropy_with_logits(logits.float(), taught.float().sigmoid(), reduction="none")
    return loss.sum(2) if head == "tones" else loss


def _modulation_loss(logits: Tensor, key: Tensor) -> Tensor:
    changed = (key[:, 1:] != key[:, :-1]) & (key[:, 1:] != UNKNOWN) & (key[:, :-1] != UNKNOWN)
    nearby = functional.max_pool1d(changed.float(), 2 * _NEARBY_TOKENS, stride=1, padding=_NEARBY_TOKENS)
    return functional.binary_cross_entropy_with_logits(logits, nearby, reduction="none")


def _tones_loss(logits: Tensor, tones: Tensor) -> Tensor:
    bits = 2 ** torch.arange(logits.shape[2], device=tones.device)
    wanted = (tones[..., None] & bits > 0).float()
    return functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none").sum(2)


def _pick(logits: Tensor, target: Tensor) -> Tensor:
    return logits.gather(2, target.clamp(min=0)[..., None])[..., 0]
