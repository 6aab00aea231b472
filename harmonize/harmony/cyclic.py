"""Layers whose weights are shared across the twelve transpositions.

Activations have the shape (order, channels, windows, tokens). With order 12 the first axis is a real
Fourier basis over pitch classes, where a weight-shared (circulant) layer falls apart into six small
matrix products: a sixth of the work of the dense layer. With order 1 every layer is the ordinary one.
"""

import math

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
    return x if len(matrix) == 1 else (matrix @ x.flatten(1)).view(x.shape)


def weight_blocks(weight: Tensor) -> Tensor:
    """One real matrix per frequency, from weights of shape (order, outputs, inputs)."""
    if len(weight) == 1:
        return weight
    first, second = weight[0::2], weight[1::2]
    # The constant and the alternating wave do not mix; every other pair is a complex product.
    mixed = torch.cat([torch.zeros_like(second[:1]), second[1:]])
    lower = torch.cat([second[:1], first[1:]])
    return torch.cat([torch.cat([first, -mixed], 2), torch.cat([mixed, lower], 2)], 1)


def block_weights(blocks: Tensor, shape: torch.Size) -> Tensor:
    """The inverse of `weight_blocks`."""
    order, outputs, inputs = shape
    if order == 1:
        return blocks
    second = torch.cat([blocks[:1, outputs:, inputs:], blocks[1:, outputs:, :inputs]])
    return torch.stack([blocks[:, :outputs, :inputs], second], 1).flatten(0, 1)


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
        blocks = weight_blocks(self.weight)
        if self.span == 1:
            return blocks
        by_shift = blocks.flatten(0, 1).unflatten(1, (min(len(self.weight), 2), self.span, -1))
        return by_shift.transpose(2, 3).flatten(1, 2)[:, :, None].contiguous()

    def _blocks(self) -> Tensor:
        """Built only once for a layer that is done with learning."""
        if self.weight.requires_grad or not torch.is_inference_mode_enabled():
            return self._build()
        if self._frozen is None or self._frozen.device != self.weight.device:
            self._frozen = self._build()
        return self._frozen

    def forward(self, x: Tensor) -> Tensor:
        order, _, windows, tokens = x.shape
        blocks = self._blocks()
        if self.span > 1:
            # One grouped convolution takes half the time of shifted copies and a product.
            product = functional.conv2d(
                x.reshape(1, -1, windows, tokens), blocks, padding=(0, self.span // 2), groups=-(-order // 2)
            )
        else:
            product = torch.bmm(blocks, x.reshape(len(blocks), -1, windows * tokens))
        return product.view(order, self.outputs, windows, tokens)


def normalise(x: Tensor) -> Tensor:
    """Unit root mean square for each token; the same in either basis."""
    return x * torch.rsqrt((x * x).mean((0, 1), keepdim=True) + 1e-6)
