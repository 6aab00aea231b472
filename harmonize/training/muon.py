"""Muon (Jordan et al. 2024): momentum whose update for each matrix is made nearly orthogonal."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from harmonize.harmony.cyclic import block_weights, weight_blocks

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
    """torch's own takes only plain matrices and works in bfloat16, which many CPUs emulate."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                momentum = self.state[parameter].setdefault("momentum", torch.zeros_like(parameter))
                momentum.lerp_(parameter.grad, 1 - _MOMENTUM)
                direction = parameter.grad.lerp(momentum, _MOMENTUM).view(-1, *parameter.shape[-2:])
                blocks = orthogonalise(weight_blocks(direction))
                # Scaled to the size of an AdamW step, so that both share a learning rate.
                scale = 0.2 * max(blocks.shape[1:]) ** 0.5
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.sub_(block_weights(blocks, direction.shape).view_as(parameter), alpha=group["lr"] * scale)
