"""The tracker's network. It steps from onset to onset, so its cost follows the notes and not the clock."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from harmonize.beats.onsets import FEATURES, GAP, PRESENT
from harmonize.beats.settings import LOG_PERIODS, TrackerSettings

# Where in its beat an onset lies, and where in its bar. Only training asks.
PHASES = 12
# The resonators' periods, in seconds.
_PER_OCTAVE, _OCTAVES, _SHORTEST_PERIOD = 8, 4, 0.25
# They hear the onsets in groups of this many, so a window holds a whole number of groups.
GROUP = 4
# How far each octave of resonators listens to either side, in its shortest period.
_CYCLES = 4


class Outputs(NamedTuple):
    """Logits for each onset."""

    beat: Tensor
    downbeat: Tensor
    period: Tensor
    beat_phase: Tensor
    bar_phase: Tensor


class FastLinear(nn.Linear):
    """For (batch, onsets, channels). On a CPU, a convolution of width 1 takes two thirds of a matrix product's time."""

    def forward(self, x: Tensor) -> Tensor:
        # The dilation changes nothing, but without it torch takes a slow path for so narrow a kernel.
        y = functional.conv2d(x[:, None].permute(0, 3, 1, 2), self.weight[..., None, None], self.bias, dilation=2)
        return y.permute(0, 2, 3, 1).squeeze(1)


class Block(nn.Module):
    """A convolution over three onsets that lie `dilation` apart."""

    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(channels)
        self.mix = FastLinear(3 * channels, channels)
        self.out = FastLinear(channels, channels)

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        # Shifted copies let all blocks share one compiled kernel; each dilation would need its own for each length.
        own, step = self.norm(x) * present, self.dilation
        padded = functional.pad(own, (0, 0, step, step))
        neighbours = torch.cat([padded[:, : -2 * step], own, padded[:, 2 * step :]], -1)
        return x + self.out(functional.silu(self.mix(neighbours), inplace=True))


class Resonators(nn.Module):
    """Tells each onset which periods the accents around it keep, and whether it is in step with them.

    Convolutions over onsets cannot see that, because a beat holds now one onset and now six.
    """

    def __init__(self, channels: int, kinds: int) -> None:
        super().__init__()
        self.accent_head = nn.Linear(channels, kinds)
        self.strength, self.step = (nn.Linear(kinds * _OCTAVES * _PER_OCTAVE, channels) for _ in range(2))

    def forward(self, x: Tensor, seconds: Tensor, present: Tensor) -> Tensor:
        accent = torch.sigmoid(self.accent_head(x).float()) * present
        with torch.autocast(x.device.type, enabled=False):
            strength, in_step = self._listen(accent.unflatten(1, (-1, GROUP)), seconds.unflatten(1, (-1, GROUP)))
        heard = self.step(in_step).unflatten(1, (-1, GROUP)) + self.strength(strength)[:, :, None]
        return x + heard.flatten(1, 2)

    @staticmethod
    def _listen(accent: Tensor, seconds: Tensor) -> tuple[Tensor, Tensor]:
        """A Fourier transform of the accents around each group of onsets, over a few cycles of each period."""
        (batch, groups, _, kinds), device = accent.shape, accent.device
        periods = _SHORTEST_PERIOD * 2 ** (torch.arange(_OCTAVES * _PER_OCTAVE, device=device) / _PER_OCTAVE)
        angle = seconds[..., None] * (2 * math.pi / periods)
        cos, sin = angle.cos(), angle.sin()
        by_octave = (batch, groups, kinds, _OCTAVES, -1)
        weight = accent.sum(2)[..., None, None].expand(-1, -1, -1, _OCTAVES, 1)
        terms = torch.cat([(accent.mT @ cos).view(by_octave), (accent.mT @ sin).view(by_octave), weight], -1)
        total = functional.pad(terms.transpose(2, 3).flatten(2).cumsum(1), (0, 0, 1, 0)).view(
            -1, kinds * terms.shape[-1]
        )

        middle = seconds[..., GROUP // 2].contiguous()
        reach = _CYCLES * periods[::_PER_OCTAVE]
        places = torch.searchsorted(middle, (middle[:, None] + torch.cat([-reach, reach])[:, None]).flatten(1))
        places = places.view(batch, 2, _OCTAVES, groups).mT + (groups + 1) * torch.arange(batch, device=device).view(
            -1, 1, 1, 1
        )
        first, last = (places * _OCTAVES + torch.arange(_OCTAVES, device=device)).unbind(1)
        sums = total.index_select(0, last.flatten()) - total.index_select(0, first.flatten())
        sums = sums.view(batch, groups, _OCTAVES, kinds, -1).transpose(2, 3)
        real, imaginary = (part.flatten(3) for part in (sums[..., :-1] * (2 / (sums[..., -1:] + 0.1))).chunk(2, -1))
        in_step = torch.addcmul(real[:, :, None] * cos[:, :, :, None], imaginary[:, :, None], sin[:, :, :, None])
        return (real * real + imaginary * imaginary).flatten(2), in_step.reshape(batch, groups * GROUP, -1)


class BeatTracker(nn.Module):
    def __init__(self, settings: TrackerSettings) -> None:
        super().__init__()
        channels = settings.channels
        self.embedding = nn.Linear(FEATURES, channels)
        self.early, self.late = (
            nn.ModuleList(Block(channels, dilation) for dilation in dilations)
            for dilations in (settings.early_dilations, settings.late_dilations)
        )
        self.resonators = Resonators(channels, settings.resonances)
        self.norm = nn.LayerNorm(channels)
        self.head = nn.Linear(channels, 2 + len(LOG_PERIODS) + 2 * PHASES)

    def forward(self, onsets: Tensor) -> Outputs:
        """From (batch, onsets, FEATURES), padded with zeros."""
        x = self.embedding(onsets)
        present = onsets[..., PRESENT, None].to(x.dtype)
        for block in self.early:
            x = block(x, present)
        x = self.resonators(x, onsets[..., GAP].cumsum(1), present)
        for block in self.late:
            x = block(x, present)
        beat, downbeat, *rest = self.head(self.norm(x)).float().split([1, 1, len(LOG_PERIODS), PHASES, PHASES], -1)
        return Outputs(beat[..., 0], downbeat[..., 0], *rest)
