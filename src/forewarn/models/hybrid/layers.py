"""The hybrid's layers. Only ``_network`` imports this module."""

import torch
from torch import Tensor, nn
from torch.nn import functional

DENSE_UNITS = (128, 64)
FILTERS = (32, 64)
YEAR_UNITS = 64
YEAR_LAYERS = 2
TEXT_UNITS = 16


class Convolution(nn.Module):
    """Convolution, ReLU and max pooling along the years, perhaps around a shortcut.

    The pool takes each year with the one before it. A stride of two would leave the recurrent
    layers two steps of the five.
    """

    def __init__(self, width: int, filters: int, residual: bool) -> None:
        super().__init__()
        self.filters = nn.Conv1d(width, filters, 3, padding=1)
        self.second = nn.Conv1d(filters, filters, 3, padding=1) if residual else None
        self.shortcut = nn.Linear(width, filters) if residual else None

    def forward(self, years: Tensor, present: Tensor) -> Tensor:
        found = self.filters(years.transpose(1, 2))
        if self.second and self.shortcut:
            found = self.second(found.relu() * present.transpose(1, 2))
            found = found + self.shortcut(years).transpose(1, 2)
        found = found.transpose(1, 2).relu() * present
        return torch.maximum(found, functional.pad(found, (0, 0, 1, -1))) * present


class Recurrence(nn.Module):
    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        cell, both_ways = nn.GRU if kind == "gru" else nn.LSTM, kind == "bilstm"
        self.layers = cell(
            width, YEAR_UNITS, YEAR_LAYERS, batch_first=True, bidirectional=both_ways
        )
        self.width = YEAR_UNITS * (1 + both_ways)

    def forward(self, years: Tensor, present: Tensor) -> Tensor:
        return self.layers(years)[0]


class Attention(nn.Module):
    def __init__(self, width: int, n_years: int) -> None:
        super().__init__()
        self.width = YEAR_UNITS
        self.project = nn.Linear(width, YEAR_UNITS)
        self.position = nn.Parameter(0.5 * torch.randn(n_years, YEAR_UNITS))
        layer = nn.TransformerEncoderLayer(YEAR_UNITS, 4, 2 * YEAR_UNITS, 0, batch_first=True)
        self.layers = nn.TransformerEncoder(layer, YEAR_LAYERS, enable_nested_tensor=False)

    def forward(self, years: Tensor, present: Tensor) -> Tensor:
        hidden = present[:, :, 0] == 0
        # A row with no year at all must still attend to something.
        hidden = hidden & ~hidden.all(dim=1, keepdim=True)
        return self.layers(self.project(years) + self.position, src_key_padding_mask=hidden)


class YearBranch(nn.Module):
    """Reads the years, oldest first, into the latest year's state and the mean of those present.

    The mask is an input too, so that a missing year differs from an average one.
    """

    def __init__(self, n_years: int, n_series: int, convolution: str, sequence: str) -> None:
        super().__init__()
        width, self.convolutions = n_series + 1, nn.ModuleList()
        for filters in FILTERS if convolution != "none" else ():
            self.convolutions.append(Convolution(width, filters, convolution == "residual"))
            width = filters
        self.reader = (
            Attention(width, n_years) if sequence == "transformer" else Recurrence(sequence, width)
        )
        self.width = 2 * self.reader.width

    def forward(self, years: Tensor, mask: Tensor) -> Tensor:
        present = mask[:, :, None].to(years.dtype)
        steps = torch.cat([years * present, present], dim=2)
        for convolution in self.convolutions:
            steps = convolution(steps, present)
        states = self.reader(steps, present) * present
        mean = states.sum(dim=1) / present.sum(dim=1).clamp(min=1)
        return torch.cat([states[:, -1], mean], dim=1)


class TextBranch(nn.Module):
    """A BiLSTM over the tokens, pooled by maximum. A row without a document gives zeros."""

    def __init__(self, n_words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(n_words + 1, TEXT_UNITS, padding_idx=0)
        self.reader = nn.LSTM(TEXT_UNITS, TEXT_UNITS, batch_first=True, bidirectional=True)
        self.width = 2 * TEXT_UNITS

    def forward(self, tokens: Tensor) -> Tensor:
        summary = self.embedding.weight.new_zeros(len(tokens), self.width)
        if (has_text := tokens[:, 0] > 0).any():
            tokens = tokens[has_text]
            states = self.reader(self.embedding(tokens))[0]
            summary[has_text] = states.masked_fill(tokens[:, :, None] == 0, -1).amax(dim=1)
        return summary


class Hybrid(nn.Module):
    """The branches and the first prediction, fused into log-odds by one linear layer.

    The first prediction starts with full weight, so the branches learn what the booster missed.
    """

    def __init__(
        self,
        *,
        n_columns: int,
        n_years: int,
        n_series: int,
        n_words: int,
        convolution: str,
        sequence: str,
        dropout: float,
    ) -> None:
        super().__init__()
        wide, narrow = DENSE_UNITS
        self.dense = nn.Sequential(
            nn.Linear(n_columns + 1, wide),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(wide, narrow),
            nn.ReLU(),
        )
        self.years = YearBranch(n_years, n_series, convolution, sequence) if n_series else None
        self.text = TextBranch(n_words) if n_words else None
        self.dropout = nn.Dropout(dropout)
        width = narrow + sum(branch.width for branch in (self.years, self.text) if branch)
        self.fuse = nn.Linear(width, 1)
        nn.init.zeros_(self.fuse.bias)
        self.trust = nn.Parameter(torch.tensor(1.0))

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        """``first`` is the first prediction less the base rate, and so is the result."""
        first = batch["first"]
        parts = [self.dense(torch.cat([batch["columns"], first[:, None]], dim=1))]
        if self.years:
            parts.append(self.years(batch["years"], batch["mask"]))
        if self.text:
            parts.append(self.text(batch["tokens"]))
        return self.trust * first + self.fuse(self.dropout(torch.cat(parts, dim=1)))[:, 0]
