"""A language model with one multiplicative LSTM layer (Krause et al. 2016)."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from harmonize.authorship.settings import AuthorshipSettings

State = tuple[Tensor, Tensor]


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
        # A later field of a token is predicted knowing its first.
        self.first_head = nn.Linear(units, fields[0])
        later = fields[1 : settings.predicted_fields]
        self.later_mix = nn.Linear(units, width) if later else None
        self.first_table = nn.Embedding(fields[0], width) if later else None
        self.later_heads = nn.ModuleList(nn.Linear(width, size) for size in later)

    def steps(self, tokens: Tensor, state: State | None = None) -> Iterator[State]:
        """The hidden and the cell state after each step of (steps, sequences, fields)."""
        units = self.settings.units
        embedded = torch.stack([table(tokens[..., field]) for field, table in enumerate(self.tables)]).sum(0)
        hidden, cell = state or (embedded.new_zeros(tokens.shape[1], units),) * 2
        # The input's share of every step is one product, made ahead of the recurrence.
        for projected in self.from_input(embedded).unbind():
            factor, gates = projected.split([units, 4 * units], 1)
            gates = torch.addmm(gates, factor * self.to_factor(hidden), self.from_factor.weight.T)
            # tanh(x) is 2 sigmoid(2x) - 1, and one sigmoid over everything is far cheaper than two kernels.
            admit, keep, emit, candidate = gates.sigmoid().chunk(4, 1)
            cell = torch.addcmul(keep * cell, admit, 2 * candidate - 1)
            hidden = emit * (2 * (2 * cell).sigmoid() - 1)
            yield hidden, cell

    def predict(self, hidden: Tensor, first: Tensor) -> list[Tensor]:
        """Logits for each predicted field of the next token, whose first field is `first`."""
        logits = [self.first_head(hidden)]
        if self.later_mix and self.first_table:
            mixed = (self.later_mix(hidden) + self.first_table(first)).relu()
            logits += [head(mixed) for head in self.later_heads]
        return logits

    def forward(self, tokens: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The hidden states, and the log-probabilities for each token but the first."""
        hidden = torch.stack([hidden for hidden, _ in self.steps(tokens[:-1])])
        return hidden, [logits.float().log_softmax(-1) for logits in self.predict(hidden, tokens[1:, :, 0])]


def surprises(log_probabilities: list[Tensor], tokens: Tensor) -> Tensor:
    """(steps - 1, sequences, predicted fields), in nats."""
    picked = [scores.gather(-1, tokens[1:, :, field, None]) for field, scores in enumerate(log_probabilities)]
    return -torch.cat(picked, -1)
