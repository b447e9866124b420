"""Gated networks, one for every member of every table, held as one batched tensor."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import torch
from torch import nn
from torch.nn import functional

from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.encoding import View
from platctl.training.onnx.graph import Tensor, in_use

# Below about this strength a gate's price falls steeply, so a weak input is shut altogether.
_GATE_KNEE = 0.02
# Gradient steps leave a shut gate trembling about zero. Below this it is stored as zero.
_SHUT = 0.003


@dataclass(frozen=True)
class Design:
    """Two hidden layers on one view of the inputs, and a linear skip on another."""

    view: View
    skip_view: View
    hidden: int
    activation: Literal["silu", "relu"]
    per_property: bool  # a tower of layers and gates for each property, or one for all
    dropout: float
    weight_decay: float
    huber: float  # errors beyond this many standard deviations count linearly
    penalty: float
    least_samples: int  # the penalty per sample stops growing below this many


class Networks(nn.Module):
    """Every parameter starts with (members, towers). Members never affect each other."""

    def __init__(
        self, design: Design, tables: Sequence[EncodedTable], random: torch.Generator
    ) -> None:
        super().__init__()
        self.design, self._tables, self._random = design, tables, random
        members, hidden = sum(len(encoded.bags) for encoded in tables), design.hidden
        terms = tables[0].views[design.view].shape[1]
        columns = max(encoded.views[design.view].shape[2] for encoded in tables)
        properties = tables[0].targets.shape[1]
        towers, outputs = (properties, 1) if design.per_property else (1, properties)

        def drawn(fan_in: float, *shape: int) -> nn.Parameter:
            uniform = torch.rand(members, towers, *shape, generator=random) * 2 - 1
            return nn.Parameter(uniform / math.sqrt(fan_in))

        def filled(value: float, *shape: int) -> nn.Parameter:
            return nn.Parameter(torch.full((members, towers, *shape), value))

        self.first = drawn(terms * columns, hidden, terms, columns)
        self.first_bias = drawn(terms * columns, hidden, 1)
        self.second, self.second_bias = drawn(hidden, hidden, hidden), filled(0.0, hidden, 1)
        self.last, self.last_bias = filled(0.0, outputs, hidden), filled(0.0, outputs, 1)
        self.skip, self.gate = filled(0.0, outputs, columns), filled(1.0, 1, columns)

    def parameter_groups(self) -> list[dict[str, object]]:
        free = [self.first_bias, self.second_bias, self.last_bias, self.skip, self.gate]
        decayed = [self.first, self.second, self.last]
        return [
            {"params": decayed, "weight_decay": self.design.weight_decay},
            {"params": free, "weight_decay": 0.0},
        ]

    def forward(self, views: Mapping[View, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        """From views (members, rows, terms, columns): the predictions (members, properties,
        rows), and each member's price for its open gates. Dropout overwrites its view."""
        x, design = views[self.design.view], self.design
        if design.dropout:
            kept = torch.rand(x.shape[1:], generator=self._random) > design.dropout
            x.mul_(kept / (1 - design.dropout))
        first, skip = self._gated()
        activate = getattr(functional, design.activation)
        hidden = first.flatten(3).flatten(1, 2) @ x.flatten(2).mT
        hidden = activate(hidden.view(*first.shape[:3], -1) + self.first_bias)
        hidden = activate(self.second @ hidden + self.second_bias)
        predicted = (self.last @ hidden + self.last_bias).flatten(1, 2)
        predicted = predicted + skip.flatten(1, 2) @ views[design.skip_view].flatten(2).mT
        price = (_strength(first, skip) / _GATE_KNEE).log1p().sum((1, 2))
        return predicted, design.penalty * price

    def _gated(self) -> tuple[torch.Tensor, torch.Tensor]:
        return self.first * self.gate[:, :, :, None], self.skip * self.gate

    @torch.no_grad()
    def write(self, encoded: EncodedTable, views: Mapping[View, Tensor]) -> Tensor:
        """One table's members as they now stand: (members, rows, properties)."""
        start = sum(len(each.bags) for each in self._tables[: self._tables.index(encoded)])
        own = slice(start, start + len(encoded.bags))
        columns = encoded.views[self.design.view].shape[2]
        first, skip = (weights[own, ..., :columns] for weights in self._gated())
        is_open = (_strength(first, skip) > _SHUT)[:, :, None]
        first, skip = first * is_open[:, :, None], skip * is_open
        members, towers, width = first.shape[:3]

        def activated(z: Tensor) -> Tensor:
            return z.apply("Relu") if self.design.activation == "relu" else z * z.apply("Sigmoid")

        def layer(z: Tensor, weights: torch.Tensor, bias: torch.Tensor) -> Tensor:
            return z @ weights[own].mT.numpy() + bias[own].mT.numpy()

        entry = first.flatten(3).flatten(0, 2).T.numpy()
        hidden = views[self.design.view].take(in_use(entry), axis=1) @ entry[in_use(entry)]
        hidden = activated(hidden + self.first_bias[own].flatten().numpy())
        hidden = hidden.reshape(-1, members, towers, width).transpose(1, 2, 0, 3)
        hidden = activated(layer(hidden, self.second, self.second_bias))
        predicted = layer(hidden, self.last, self.last_bias).transpose(0, 2, 1, 3).reshape(0, 0, -1)
        return predicted + views[self.design.skip_view] @ skip.flatten(1, 2).mT.numpy()


def _strength(first: torch.Tensor, skip: torch.Tensor) -> torch.Tensor:
    """(members, towers, columns): the norm of all the weights that leave a column."""
    return ((first * first).sum((2, 3)) + (skip * skip).sum(2) + 1e-10).sqrt()
