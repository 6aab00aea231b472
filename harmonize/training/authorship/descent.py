"""Small networks over the scaled features, and the gradient descent that fits one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from scipy.linalg import block_diag
from torch import Tensor, nn
from torch.nn import functional

from harmonize.pipeline.devices import has_bfloat16

_RATE = 4e-3
_NOISY_BATCHES = 16


class Network(NamedTuple):
    """Logits from the inputs and from one hidden layer."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    from_inputs: np.ndarray
    from_hidden: np.ndarray
    bias: np.ndarray

    def recombined(self, matrix: np.ndarray) -> Network:
        """The network whose logits are these times the matrix."""
        from_inputs, from_hidden, bias = ((part @ matrix).astype(np.float32) for part in self[2:])
        return self._replace(from_inputs=from_inputs, from_hidden=from_hidden, bias=bias)


def side_by_side(networks: list[Network]) -> Network:
    """One network with the logits of all."""
    hidden, hidden_bias, from_inputs, from_hidden, bias = zip(*networks, strict=True)
    return Network(
        np.hstack(hidden), np.hstack(hidden_bias), np.hstack(from_inputs), block_diag(*from_hidden), np.hstack(bias)
    )


@dataclass(frozen=True)
class Descent:
    units: int
    noise: float
    decay: float
    dropout: float
    signal_dropout: float

    def run(
        self,
        scaled: np.ndarray,
        signals: np.ndarray,
        draws: tuple[np.ndarray, np.ndarray],
        outputs: int,
        loss: Callable[[Tensor, np.ndarray], Tensor],
        rng: Generator,
    ) -> Network:
        """`draws` are the pieces and views of each step. A feature that is in none of `signals` is not read."""
        torch.manual_seed(int(rng.integers(2**31)))
        inputs, columns, (steps, batch) = torch.from_numpy(scaled), torch.from_numpy(signals), draws[0].shape
        width = inputs.shape[-1]
        hidden, output = nn.Linear(width, self.units), nn.Linear(width + self.units, outputs)
        optimizer = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=self.decay, fused=True)
        # Drawing these afresh would take longer than the rest of a step.
        noise = torch.randn(_NOISY_BATCHES * batch, width) * self.noise
        shown = (torch.rand(len(noise), len(columns)) >= self.signal_dropout).float() @ columns
        kept = functional.dropout(torch.ones(len(noise), self.units), self.dropout)
        for step, (rows, views) in enumerate(zip(*draws, strict=True)):
            optimizer.param_groups[0]["lr"] = _RATE * min(1, (step + 1) / 20, 1.1 * (1 - step / steps))
            first, second, third = (slice(start, start + batch) for start in rng.integers(len(noise) - batch, size=3))
            features = (inputs[rows, views] + noise[first]) * shown[second]
            with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(features.device)):
                units = hidden(features).relu() * kept[third]
                logits = functional.linear(features, output.weight[:, :width], output.bias)
                logits = logits + functional.linear(units, output.weight[:, width:])
            optimizer.zero_grad()
            loss(logits.float(), rows).backward()
            optimizer.step()
        read, weight = columns.sum(0)[:, None], output.weight.T
        learned = (hidden.weight.T * read, hidden.bias, weight[:width] * read, weight[width:], output.bias)
        return Network(*(tensor.detach().numpy() for tensor in learned))
