"""Gated networks, one for every member of every table, held as one batched tensor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.encoding import View
from platctl.training.committee.part import Said, Views
from platctl.training.committee.views import TERMS, expanded
from platctl.training.onnx.graph import Tensor, in_use

# Below about this strength a gate's price falls steeply, so a weak input is shut altogether.
_GATE_KNEE = 0.02
# Gradient steps leave a shut gate trembling about zero. Below this it is stored as zero.
_SHUT = 0.003
# In radians for each standard deviation: slow enough that a curve keeps few bends.
_FIRST_FREQUENCY = 1.9


@dataclass(frozen=True)
class Design:
    """Two hidden layers on one view of the inputs, and a linear skip on another."""

    view: View
    skip_view: View
    hidden: int
    activation: Literal["silu", "relu"]
    per_property: bool  # a tower of layers and gates for each property, or one for all
    dropout: float  # of an input that is the same throughout a heat; others get less
    weight_decay: float
    huber: float  # errors beyond this many standard deviations count linearly
    penalty: float
    least_samples: int  # the penalty per sample stops growing below this many
    waves: int = 0  # cosines of each input that are added to a view of one term
    classes: int = 0  # of each result, from low to high, that training also asks them to tell apart


class Networks(nn.Module):
    """Every parameter starts with (members, towers). Members never affect each other."""

    def __init__(
        self, design: Design, tables: Sequence[EncodedTable], random: torch.Generator
    ) -> None:
        super().__init__()
        self.design, self._tables, self._random = design, tables, random
        members, hidden = sum(len(encoded.bags) for encoded in tables), design.hidden
        terms = TERMS[design.view] + design.waves
        columns = max(encoded.columns for encoded in tables)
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
        self.sorter = filled(0.0, outputs * design.classes, hidden)
        self.sorter_bias = filled(0.0, outputs * design.classes, 1)
        self.skip, self.gate = filled(0.0, outputs, columns), filled(1.0, 1, columns)
        shape = members, 1, design.waves, columns
        self.frequency = nn.Parameter(torch.randn(shape, generator=random) * _FIRST_FREQUENCY)
        self.phase = nn.Parameter(torch.rand(shape, generator=random) * math.tau)
        # (members, 1, 1, columns). A column that only pads a narrower table is always hidden.
        self._hidden = torch.stack(
            [
                functional.pad(e.between_heats * design.dropout, (0, columns - e.columns), value=1)
                for e in tables
                for _ in e.bags
            ]
        )[:, None, None]
        self._making_up = torch.where(self._hidden < 1, 1 / (1 - self._hidden), 0)

    def parameter_groups(self) -> list[dict[str, object]]:
        free = [self.first_bias, self.second_bias, self.last_bias, self.skip, self.gate]
        decayed = [self.first, self.second, self.last, self.sorter]
        return [
            {"params": decayed, "weight_decay": self.design.weight_decay},
            {"params": [*free, self.sorter_bias, self.frequency, self.phase], "weight_decay": 0.0},
        ]

    def forward(self, compact: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """From (members, rows, 2, columns): the predictions (members, properties, rows), the log
        odds (members, properties, classes, rows), and each member's price for its open gates."""
        design, (first, skip) = self.design, self._gated()
        activate = getattr(functional, design.activation)
        hidden = first.flatten(3).flatten(1, 2) @ self._terms(compact).flatten(2).mT
        hidden = activate(hidden.view(*first.shape[:3], -1) + self.first_bias)
        hidden = activate(self.second @ hidden + self.second_bias)
        predicted = (self.last @ hidden + self.last_bias).flatten(1, 2)
        straight = expanded(compact, design.skip_view).flatten(2)
        predicted = predicted + skip.flatten(1, 2) @ straight.mT
        price = (_strength(first, skip) / _GATE_KNEE).log1p().sum((1, 2))
        odds = self.sorter @ hidden + self.sorter_bias
        odds = odds.view(*predicted.shape[:2], design.classes, predicted.shape[2])
        return predicted, odds, design.penalty * price

    def _terms(self, compact: torch.Tensor) -> torch.Tensor:
        x = expanded(compact, self.design.view)
        if self.design.waves:
            x = torch.cat([x, torch.addcmul(self.phase, x, self.frequency).cos()], dim=2)
        if x.shape[2] == 1 and not self.design.dropout:
            return x  # in which padding stays 0
        draws = torch.rand(x.shape[1:], generator=self._random)
        return x * (draws - self._hidden).floor_().add_(1).mul_(self._making_up)

    def _gated(self) -> tuple[torch.Tensor, torch.Tensor]:
        return self.first * self.gate[:, :, :, None], self.skip * self.gate

    def of_table(self, encoded: EncodedTable) -> "OwnNetworks":
        start = sum(len(each.bags) for each in self._tables[: self._tables.index(encoded)])
        return OwnNetworks(self, slice(start, start + len(encoded.bags)), encoded.columns)


@dataclass(frozen=True, eq=False)
class OwnNetworks:
    """One table's members."""

    networks: Networks
    own: slice
    columns: int

    @torch.no_grad()
    def write(self, views: Views) -> Said:
        """As they now stand."""
        nets, own, design = self.networks, self.own, self.networks.design
        first, skip = (weights[own, ..., : self.columns] for weights in nets._gated())
        is_open = (_strength(first, skip) > _SHUT)[:, :, None]
        first, skip = first * is_open[:, :, None], skip * is_open
        members, towers = first.shape[:2]

        def activated(z: Tensor) -> Tensor:
            return z.apply("Relu") if design.activation == "relu" else z * z.apply("Sigmoid")

        hidden = activated(self._entry(_upright(views[design.view]), first))
        hidden = activated(
            _layer(hidden, nets.second[own], nets.second_bias[own], members * towers)
        )
        each = _layer(hidden, nets.last[own], nets.last_bias[own], members * towers)
        each = each + _layer(_upright(views[design.skip_view]), skip)
        each = each.reshape(members, towers * skip.shape[2], -1).transpose(0, 2, 1)
        return Said(each.mean(0), each)

    def _entry(self, view: Tensor, first: torch.Tensor) -> Tensor:
        """The first layer's sums."""
        nets, terms = self.networks, TERMS[self.networks.design.view]
        entry = first[:, :, :, :terms].flatten(3)
        used = in_use(entry.flatten(0, 2).T.numpy())
        sums = _layer(view.take(used, axis=1), entry[..., used], nets.first_bias[self.own])
        if not nets.design.waves:
            return sums
        frequency, phase = (p[self.own][..., used].flatten(1) for p in (nets.frequency, nets.phase))
        angles = view.take(np.tile(used, nets.design.waves), axis=1) * frequency[..., None].numpy()
        waves = (angles + phase[..., None].numpy()).apply("Cos").reshape(1, phase.numel(), -1)
        return sums + _layer(waves, first[:, :, :, terms:][..., used].flatten(3), None, len(first))


def _upright(view: Tensor) -> Tensor:
    """(1, terms × columns, rows)"""
    return view.transpose(1, 0).along("Unsqueeze", [0])


def _layer(
    x: Tensor, weights: torch.Tensor, bias: torch.Tensor | None = None, groups: int = 1
) -> Tensor:
    """(1, members × towers × units, rows). Each of the `groups` reads its own share of `x`.

    A convolution of width 1 does that in one step, with no copy between the layers.
    """
    biases = [] if bias is None else [bias.flatten().numpy()]
    return x.apply("Conv", weights.flatten(0, 2)[..., None].numpy(), *biases, group=groups)


def _strength(first: torch.Tensor, skip: torch.Tensor) -> torch.Tensor:
    """(members, towers, columns): the norm of all the weights that leave a column."""
    return ((first * first).sum((2, 3)) + (skip * skip).sum(2) + 1e-10).sqrt()
