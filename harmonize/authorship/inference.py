"""What the mLSTM makes of each piece, as named blocks of features; windows from many pieces share each batch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from harmonize.authorship.evidence import Summary
from harmonize.authorship.line import PITCHES
from harmonize.authorship.model import MultiplicativeLSTM, surprises
from harmonize.authorship.tokens import GAP, PITCH, PLACE, RECALLED_PITCH, STRENGTH
from harmonize.batches import in_batches, padded_length

# The first notes of a window surprise any model.
_WARM_UP = 4
_VERY_SURPRISING, _FORESEEN = 4.0, 0.2
# A figure for a kind of note is drawn toward zero as if by this many more notes.
_FEW_NOTES = 3
_WIDEST_EXCESS = 13
_LEAPS = np.clip(np.arange(PITCHES) - np.arange(PITCHES)[:, None], -_WIDEST_EXCESS, _WIDEST_EXCESS) + _WIDEST_EXCESS


@torch.inference_mode()
def summarise(model: MultiplicativeLSTM, pieces: Sequence[np.ndarray], batch_size: int) -> list[Summary]:
    """For each (windows, steps, fields), the mean over its windows."""
    windows = [window for piece in pieces for window in piece]
    order = sorted(range(len(windows)), key=lambda index: len(windows[index]))

    def gather(batch: Sequence[int]) -> list[np.ndarray]:
        length = padded_length(len(windows[batch[-1]]), model)
        tokens = np.zeros((length, len(batch), windows[0].shape[1]), np.int64)
        for column, index in enumerate(batch):
            tokens[: len(windows[index]), column] = windows[index]
        return [tokens, np.array([len(windows[index]) for index in batch])]

    read = _last_cell if model.settings.tokens == "paper" else _listen
    outputs = list(in_batches(model, order, batch_size, gather, lambda *inputs: read(model, *inputs)))
    if not outputs:
        return []
    counts = np.array([len(piece) for piece in pieces])
    blocks = {}
    for name in outputs[0]:
        rows = np.concatenate([output[name].float().cpu().numpy() for output in outputs])[np.argsort(order)]
        blocks[name] = np.add.reduceat(rows, np.cumsum(counts) - counts) / counts[:, None].astype(np.float32)
    return [{name: block[row] for name, block in blocks.items()} for row in range(len(pieces))]


def _last_cell(model: MultiplicativeLSTM, tokens: Tensor, lengths: Tensor) -> dict[str, Tensor]:
    cells = torch.stack([cell for _, cell in model.steps(tokens)])
    return {"last_cell": cells[lengths - 1, torch.arange(len(lengths))]}


def _listen(model: MultiplicativeLSTM, tokens: Tensor, lengths: Tensor) -> dict[str, Tensor]:
    hidden, log_probabilities = model(tokens)
    chances = [scores.exp() for scores in log_probabilities]
    surprise = surprises(log_probabilities, tokens)
    expected = torch.stack([-(p * scores).sum(-1) for p, scores in zip(chances, log_probabilities, strict=True)], -1)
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
        surprise < _FORESEEN,
        surprise * lateness[..., None],
    ]
    blocks = {"surprise": (torch.cat(figures, -1) * weight).sum(0), "mean_state": (hidden * weight).sum(0)}
    if model.settings.tokens == "recall":
        blocks["surprise_by_context"] = _by_context(tokens, counted, surprise, expected, chances[1])
        blocks |= _excesses(tokens, weight, *chances)
    return blocks


def _by_context(tokens: Tensor, counted: Tensor, surprise: Tensor, expected: Tensor, pitch_chances: Tensor) -> Tensor:
    """Surprise in new music and in repeats, within chords and between them, on the beat and off it."""
    now, following = tokens[:-1], tokens[1:]
    strength, struck, on_beat = now[..., STRENGTH], following[..., GAP] > 0, following[..., PLACE] % 4 == 0
    contexts = [counted, strength < 2, (strength >= 2) & (strength < 4), strength >= 4, ~struck]
    among = torch.stack([*contexts, struck & on_beat, struck & ~on_beat], -1) & counted[..., None]
    excess, recalled = surprise - expected, now[..., RECALLED_PITCH, None]
    figures = [
        surprise,
        expected,
        excess,
        excess / (expected + 0.3),
        excess > 3,
        excess * excess.roll(1, 0).clamp(-2, 2),
        (following[..., PITCH, None] == recalled).float() - pitch_chances.gather(-1, recalled),
    ]
    shares = among / (among.sum(0) + _FEW_NOTES)
    return (shares.permute(1, 2, 0) @ torch.cat(figures, -1).transpose(0, 1)).flatten(1)


def _excesses(tokens: Tensor, weight: Tensor, gap_chances: Tensor, pitch_chances: Tensor) -> dict[str, Tensor]:
    """How much more often each gap, leap and degree of the scale came than the model expected."""
    gaps, pitches = (
        (-weight * chances).scatter_add_(-1, tokens[1:, :, field, None], weight)
        for field, chances in ((GAP, gap_chances), (PITCH, pitch_chances))
    )
    leap_to = torch.embedding(torch.from_numpy(_LEAPS).to(tokens.device), tokens[:-1, :, PITCH])
    leaps = pitches.new_zeros(*pitches.shape[:2], 2 * _WIDEST_EXCESS + 1).scatter_add_(-1, leap_to, pitches)
    return {
        "gap_excess": gaps.sum(0),
        "leap_excess": leaps.sum(0),
        "degree_excess": pitches.sum(0).unflatten(1, (-1, 12)).sum(1),
    }
