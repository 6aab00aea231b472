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
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        for parameter in parameters:
            if "momentum" not in self.state[parameter]:
                self.state[parameter]["momentum"] = torch.zeros_like(parameter)
        momenta = [self.state[parameter]["momentum"] for parameter in parameters]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        directions = torch.stack(gradients).lerp_(torch.stack(momenta), _MOMENTUM)
        by_order = directions.view(len(parameters), -1, *directions.shape[-2:]).transpose(0, 1)
        blocks = weight_blocks(by_order)
        matrices = blocks.flatten(0, 1)
        matrices = orthogonalise(matrices.bfloat16() if has_bfloat16(matrices.device) else matrices)
        by_order.copy_(block_weights(matrices.unflatten(0, blocks.shape[:2]), by_order.shape))
        # Scaled to the size of an AdamW step, so that both share a learning rate.
        scale = 0.2 * max(matrices.shape[1:]) ** 0.5
        torch._foreach_mul_(parameters, 1 - rate * weight_decay)
        torch._foreach_add_(parameters, directions.unbind(), alpha=-rate * scale)
