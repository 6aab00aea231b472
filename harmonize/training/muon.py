"""Muon (Jordan et al. 2024): momentum whose update for each matrix is made nearly orthogonal."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from harmonize.harmony.cyclic import block_weights, weight_blocks
from harmonize.pipeline.devices import has_bfloat16

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_MOMENTUM = 0.95


def orthogonalise(matrices: Tensor) -> Tensor:
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalise(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    x = matrices / (matrices.norm(dim=(-2, -1), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """torch's own takes only plain matrices and always works in bfloat16, which many CPUs emulate."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            # The matrices are small, so those of one shape go through together.
            by_shape: dict[torch.Size, list[Tensor]] = {}
            for parameter in group["params"]:
                by_shape.setdefault(parameter.shape, []).append(parameter)
            for parameters in by_shape.values():
                self._move(parameters, group["lr"], group["weight_decay"])

    def _move(self, parameters: list[Tensor], rate: float, weight_decay: float) -> None:
        directions = []
        for parameter in parameters:
            assert parameter.grad is not None
            momentum = self.state[parameter].setdefault("momentum", torch.zeros_like(parameter))
            momentum.lerp_(parameter.grad, 1 - _MOMENTUM)
            directions.append(parameter.grad.lerp(momentum, _MOMENTUM).view(-1, *parameter.shape[-2:]))
        blocks = torch.cat([weight_blocks(direction) for direction in directions])
        blocks = orthogonalise(blocks.bfloat16() if has_bfloat16(blocks.device) else blocks)
        # Scaled to the size of an AdamW step, so that both share a learning rate.
        scale = 0.2 * max(blocks.shape[1:]) ** 0.5
        for parameter, own in zip(parameters, blocks.chunk(len(parameters)), strict=True):
            parameter.mul_(1 - rate * weight_decay)
            parameter.sub_(block_weights(own, directions[0].shape).view_as(parameter), alpha=rate * scale)
