"""Layers whose weights are shared across the twelve transpositions.

Activations have the shape (windows, tokens, order, channels). With order 12 the third axis is a real
Fourier basis over pitch classes, where a weight-shared (circulant) layer falls apart into six small
matrix products: a sixth of the work of the dense layer. With order 1 every layer is the ordinary one.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def fourier_basis(order: int) -> Tensor:
    """Orthonormal rows: the constant, the alternating wave, then a cosine and a sine per frequency."""
    angle = torch.arange(order) * (2 * math.pi / order)
    rows = [torch.ones(order), torch.cos(angle * (order // 2))][:order]
    for frequency in range(1, order // 2):
        rows += [torch.cos(angle * frequency), torch.sin(angle * frequency)]
    return functional.normalize(torch.stack(rows), dim=1)


def change_basis(matrix: Tensor, x: Tensor) -> Tensor:
    """Along the last axis but one."""
    if len(matrix) == 1:
        return x
    rows = x.flatten(0, -3)
    return torch.bmm(matrix.to(x.dtype).expand(len(rows), -1, -1), rows).view(x.shape)


def weight_blocks(weight: Tensor) -> Tensor:
    """One real matrix per frequency, from weights of shape (order, ..., outputs, inputs)."""
    if len(weight) == 1:
        return weight
    first, second = weight[0::2], weight[1::2]
    # The constant and the alternating wave do not mix; every other pair is a complex product.
    mixed = torch.cat([torch.zeros_like(second[:1]), second[1:]])
    lower = torch.cat([second[:1], first[1:]])
    return torch.cat([torch.cat([first, -mixed], -1), torch.cat([mixed, lower], -1)], -2)


def block_weights(blocks: Tensor, shape: torch.Size) -> Tensor:
    """The inverse of `weight_blocks`."""
    order, *_, outputs, inputs = shape
    if order == 1:
        return blocks
    second = torch.cat([blocks[:1, ..., outputs:, inputs:], blocks[1:, ..., outputs:, :inputs]])
    return torch.stack([blocks[..., :outputs, :inputs], second], 1).flatten(0, 1)


class CyclicLinear(nn.Module):
    """A linear layer, or a convolution over `span` neighbouring tokens, that commutes with transposing."""

    def __init__(self, order: int, inputs: int, outputs: int, span: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.span = span
        self.outputs = outputs
        fan_in = inputs * span * min(order, 2)
        self.weight = nn.Parameter(torch.randn(order, outputs, inputs * span) * gain / math.sqrt(fan_in))
        self._frozen: Tensor | None = None

    def _build(self) -> Tensor:
        by_shift = weight_blocks(self.weight).flatten(0, 1).unflatten(1, (min(len(self.weight), 2), self.span, -1))
        return by_shift.transpose(1, 2).flatten(2)[:, None].permute(0, 3, 1, 2)

    def _blocks(self) -> Tensor:
        """Built only once for a layer that is done with learning."""
        if self.weight.requires_grad or not torch.is_inference_mode_enabled():
            return self._build()
        if self._frozen is None or self._frozen.device != self.weight.device:
            self._frozen = self._build()
        return self._frozen

    def forward(self, x: Tensor, bias: Tensor | None = None) -> Tensor:
        """`bias` has a value for each output, which is the same for all pitch classes."""
        windows, tokens, order, channels = x.shape
        if bias is not None:
            bias = functional.pad(bias.flatten() * math.sqrt(order), (0, (order - 1) * self.outputs))
        # On one thread torch gives a 1x1 convolution of fewer than 16 images to BLAS, at half of oneDNN's speed.
        images = windows if self.span > 1 else math.gcd(windows * tokens, 16)
        rows = x.reshape(images, 1, -1, order * channels).permute(0, 3, 1, 2)
        product = functional.conv2d(rows, self._blocks(), bias, padding=(0, self.span // 2), groups=-(-order // 2))
        return product.permute(0, 2, 3, 1).reshape(windows, tokens, order, self.outputs)


class _Normalise(torch.autograd.Function):
    """Left to autograd, the gradient takes twice as many passes over memory."""

    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        length = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
        scale = torch.rsqrt(length * length / x.shape[-1] + 1e-6)
        normal = x * scale
        context.save_for_backward(normal, scale)
        return normal

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        normal, scale = context.saved_tensors
        along = (gradient * normal).sum(-1, keepdim=True)
        return torch.addcmul(gradient, normal, along, value=-1 / normal.shape[-1]).mul_(scale)


def normalise(x: Tensor) -> Tensor:
    """Unit root mean square for each token; the same in either basis."""
    return _Normalise.apply(x.flatten(2)).view(x.shape)
