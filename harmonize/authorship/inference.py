"""What the mLSTM makes of each piece, as one vector; windows from many pieces share each batch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from harmonize.authorship.model import MultiplicativeLSTM, surprises
from harmonize.batches import in_batches

# The first notes of a window surprise any model.
_WARM_UP = 4
_VERY_SURPRISING = 4.0


@torch.inference_mode()
def summarise(model: MultiplicativeLSTM, pieces: Sequence[np.ndarray], batch_size: int) -> list[np.ndarray]:
    """For each (windows, steps, fields): surprise figures and the mean state, or the paper's last cell state."""
    windows = [window for piece in pieces for window in piece]
    order = sorted(range(len(windows)), key=lambda index: len(windows[index]))

    def gather(batch: Sequence[int]) -> list[np.ndarray]:
        tokens = np.zeros((len(windows[batch[-1]]), len(batch), windows[0].shape[1]), np.int64)
        for column, index in enumerate(batch):
            tokens[: len(windows[index]), column] = windows[index]
        return [tokens, np.array([len(windows[index]) for index in batch])]

    read = _surprise_and_mean_state if model.settings.tokens == "notes" else _final_cell_state
    outputs = [
        output.float() for output in in_batches(model, order, batch_size, gather, lambda *inputs: read(model, *inputs))
    ]
    if not outputs:
        return []
    vectors = torch.cat(outputs).cpu().numpy()[np.argsort(order)]
    return [part.mean(0) for part in np.split(vectors, np.cumsum([len(piece) for piece in pieces])[:-1])]


def _final_cell_state(model: MultiplicativeLSTM, tokens: Tensor, lengths: Tensor) -> Tensor:
    return torch.stack([cell for _, cell in model.steps(tokens)])[lengths - 1, torch.arange(len(lengths))]


def _surprise_and_mean_state(model: MultiplicativeLSTM, tokens: Tensor, lengths: Tensor) -> Tensor:
    hidden, log_probabilities = model(tokens)
    surprise = surprises(log_probabilities, tokens)
    expected = torch.stack([-(scores.exp() * scores).sum(-1) for scores in log_probabilities], -1)
    step = torch.arange(len(hidden), device=tokens.device)[:, None]
    counted = (step >= _WARM_UP) & (step < lengths - 1)
    weight = (counted / counted.sum(0))[..., None]
    lateness = 2 * step / lengths - 1
    # Sampling is about as surprising as the model expects; people are more so in places, and less as a piece goes on.
    figures = [
        surprise,
        expected,
        (surprise - expected).abs(),
        surprise > _VERY_SURPRISING,
        surprise < 0.2,
        surprise * lateness[..., None],
    ]
    return torch.cat([(torch.cat(figures, -1) * weight).sum(0), (hidden * weight).sum(0)], -1)
