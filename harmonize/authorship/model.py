"""A language model with one multiplicative LSTM layer (Krause et al. 2016)."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from harmonize.authorship.line import PITCHES
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.authorship.tokens import GAPS, LEAP, PITCH, RECALLED_GAP, RECALLED_PITCH, leap_word

State = tuple[Tensor, Tensor]
_STEPS_AHEAD = 2


class MultiplicativeLSTM(nn.Module):
    def __init__(self, settings: AuthorshipSettings) -> None:
        super().__init__()
        self.settings = settings
        units, width, fields = settings.units, settings.embedding, settings.fields
        self.tables = nn.ModuleList(nn.Embedding(size, width) for size in fields)
        self.from_input = nn.Linear(width, 5 * units)
        self.to_factor = nn.Linear(units, units, bias=False)
        self.from_factor = nn.Linear(units, 4 * units, bias=False)
        with torch.no_grad():
            self.from_input.bias[:units] = 1  # The factor starts near one,
            self.from_input.bias[2 * units : 3 * units] = 1  # and the forget gate open.
        self.first_head = nn.Linear(units, fields[0])

    def steps(self, tokens: Tensor, state: State | None = None) -> Iterator[State]:
        """The hidden and the cell state after each step of (steps, sequences, fields)."""
        units = self.settings.units
        embedded = reduce(Tensor.add_, (table(tokens[..., field]) for field, table in enumerate(self.tables)))
        hidden, cell = state or (embedded.new_zeros(tokens.shape[1], units),) * 2
        # The input's share of the steps is made ahead of the recurrence; where it need not be kept, only as far ahead
        # as stays in the CPU's cache.
        ahead = _STEPS_AHEAD if embedded.is_cpu and not torch.is_grad_enabled() else len(embedded)
        for projected in (step for stretch in embedded.split(ahead) for step in self.from_input(stretch).unbind()):
            factor, gates = projected.split([units, 4 * units], 1)
            gates = torch.addmm(gates, factor * self.to_factor(hidden), self.from_factor.weight.T)
            # tanh(x) is 2 sigmoid(2x) - 1, and one sigmoid over everything is far cheaper than two kernels.
            admit, keep, emit, candidate = gates.sigmoid().chunk(4, 1)
            cell = torch.addcmul(keep * cell, admit, 2 * candidate - 1)
            hidden = emit * (2 * (2 * cell).sigmoid() - 1)
            yield hidden, cell

    def first_logits(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """For the first field of the token after `tokens`."""
        return self.first_head(hidden)

    def predict(self, hidden: Tensor, tokens: Tensor, first: Tensor) -> list[Tensor]:
        """Logits for each predicted field of the token after `tokens`, whose first field is `first`."""
        return [self.first_logits(hidden, tokens)]

    def forward(self, tokens: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The hidden states, and the log-probabilities for each token but the first."""
        hidden = torch.stack([hidden for hidden, _ in self.steps(tokens[:-1])])
        return hidden, [
            logits.float().log_softmax(-1) for logits in self.predict(hidden, tokens[:-1], tokens[1:, :, 0])
        ]


class NoteLSTM(MultiplicativeLSTM):
    """It predicts a note's gap, and then its pitch knowing the gap."""

    def __init__(self, settings: AuthorshipSettings) -> None:
        super().__init__(settings)
        self.later_mix = nn.Linear(settings.units, settings.embedding)
        self.first_table = nn.Embedding(len(GAPS), settings.embedding)
        self.later_heads = nn.ModuleList([nn.Linear(settings.embedding, PITCHES)])

    def predict(self, hidden: Tensor, tokens: Tensor, first: Tensor) -> list[Tensor]:
        mixed = (self.later_mix(hidden) + self.first_table(first)).relu()
        return [self.first_logits(hidden, tokens), self.later_heads[0](mixed)]


class RecallingLSTM(MultiplicativeLSTM):
    """It scores a pitch for itself and as a leap, and decides at each step how far to trust the recalled note."""

    leap_to: Tensor

    def __init__(self, settings: AuthorshipSettings) -> None:
        super().__init__(settings)
        width = 2 * settings.embedding
        self.trust_head = nn.Linear(settings.units, 1)
        self.pitch_mix = nn.Linear(settings.units, width)
        # The gap, and whether it was the recalled one.
        self.gap_table = nn.Embedding(2 * len(GAPS), width)
        self.pitch_head = nn.Linear(width, PITCHES + settings.fields[LEAP] + 1)
        with torch.no_grad():
            for table in (*self.tables, self.gap_table):
                table.weight.mul_(0.5)
        pitches = np.arange(PITCHES)
        self.register_buffer("leap_to", torch.from_numpy(leap_word(pitches - pitches[:, None])), persistent=False)

    def first_logits(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        return self.first_head(hidden).scatter_add(-1, tokens[..., RECALLED_GAP, None], self.trust_head(hidden))

    def predict(self, hidden: Tensor, tokens: Tensor, first: Tensor) -> list[Tensor]:
        mixed = self.pitch_mix(hidden) + self.gap_table(2 * first + (first == tokens[..., RECALLED_GAP]))
        own, leaps, trust = self.pitch_head(mixed.relu()).tensor_split([PITCHES, -1], -1)
        pitch = own + leaps.gather(-1, functional.embedding(tokens[..., PITCH], self.leap_to))
        return [self.first_logits(hidden, tokens), pitch.scatter_add(-1, tokens[..., RECALLED_PITCH, None], trust)]


def make_network(settings: AuthorshipSettings) -> MultiplicativeLSTM:
    return {"recall": RecallingLSTM, "notes": NoteLSTM, "paper": MultiplicativeLSTM}[settings.tokens](settings)


def surprises(log_probabilities: list[Tensor], tokens: Tensor) -> Tensor:
    """(steps - 1, sequences, predicted fields), in nats."""
    picked = [scores.gather(-1, tokens[1:, :, field, None]) for field, scores in enumerate(log_probabilities)]
    return -torch.cat(picked, -1)
