"""The Lightning module that trains one family's networks for all the tables in the same steps."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pytorch_lightning as pl
import torch
from torch import nn
from torch.nn import functional

from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.networks import Design, Networks

_WARM_UP = 0.1
# Gates cost their full price only after this share of the steps, once inputs have shown their use.
_EASE_IN = 0.3
_LEAST_ERROR = 0.003


class NetworkTrainer(pl.LightningModule):
    """Each step draws every member a batch from its own heats."""

    def __init__(
        self,
        tables: Sequence[EncodedTable],
        design: Design,
        *,
        steps: int,
        batch: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        super().__init__()
        self.steps, self.batch, self._tables = steps, batch, tables
        self._after_step: Callable[[int], None] = lambda done: None
        self._random = torch.Generator().manual_seed(seed)
        self.networks = Networks(design, tables, self._random)
        self._pools, self._sizes = _pools(tables)
        # (members, properties, 1): a property that few samples have weighs as much as the others.
        results = [e.targets[bag].isfinite().sum(0) for e in tables for bag in e.bags]
        shares = torch.stack(results).clamp(min=1)[:, :, None] / self._sizes[:, None, None]
        self._weights = 1 / shares / batch
        self._usual_errors = torch.full(shares.shape, 0.8)
        groups = self.networks.parameter_groups()
        self._optimizer = torch.optim.AdamW(groups, learning_rate, betas=(0.9, 0.99), fused=True)

    def watched_by(self, after_step: Callable[[int], None]) -> Self:
        self._after_step = after_step
        return self

    def configure_optimizers(self) -> Any:
        def one_cycle(step: int) -> float:
            done = (step + 1) / (self.steps + 1)
            cooled = max(0, done - _WARM_UP) / (1 - _WARM_UP)
            return min(done / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * cooled))

        schedule = torch.optim.lr_scheduler.LambdaLR(self._optimizer, one_cycle)
        return [self._optimizer], [{"scheduler": schedule, "interval": "step"}]

    def training_step(self, step: int) -> torch.Tensor:
        design, (compact, targets, places) = self.networks.design, self._drawn()
        predicted, odds, price = self.networks(compact)
        errors, weights = predicted - targets.nan_to_num(), targets.isfinite() * self._weights
        eased = min(1, (step + 1) / self.steps / _EASE_IN)
        charge: torch.Tensor = eased * (price / self._sizes.clamp(min=design.least_samples)).sum()
        if design.classes:
            charge = charge + (_missorted(odds, places) * weights).sum()
        return _misfit(errors, weights, self._usual_errors, design.huber) + charge

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        self._after_step(batch_idx + 1)

    def _drawn(self) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """(members, batch, 2, columns), padded with zeros; and the targets and their places, each
        as (members, properties, batch)."""
        draws = torch.randint(2**31, (len(self._pools), self.batch), generator=self._random)
        rows = self._pools.gather(1, draws % self._sizes[:, None])
        columns, inputs, targets = max(e.columns for e in self._tables), [], []
        by_table = torch.split(rows, [len(encoded.bags) for encoded in self._tables])
        for encoded, own in zip(self._tables, by_table, strict=True):
            compact = encoded.compact.index_select(0, own.flatten())
            missing = columns - encoded.columns
            inputs.append(functional.pad(compact, (0, missing)) if missing else compact)
            targets.append(encoded.targets_and_places.index_select(0, own.flatten()))
        results, places = torch.cat(targets).view(*rows.shape, -1).mT.chunk(2, dim=1)
        return torch.cat(inputs).view(*rows.shape, 2, columns), results, places


def _misfit(
    errors: torch.Tensor, weights: torch.Tensor, usual: torch.Tensor, huber: float
) -> torch.Tensor:
    """Huber loss in units of the recent error, so a gate's price is weighed against a likelihood.

    Updates `usual`, the running mean absolute error of each member and property.
    """
    usual.lerp_((errors.detach().abs() * weights).sum(2, keepdim=True), 0.1)
    scaled = errors / (usual * math.sqrt(math.pi / 2) + _LEAST_ERROR)
    losses = functional.huber_loss(scaled, torch.zeros_like(scaled), reduction="none", delta=huber)
    return (losses * weights).sum() / math.erf(huber / math.sqrt(2))


def _missorted(odds: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """The cross-entropy against a bell one class wide, around each result's place from 0 to 1.

    Having to tell where a result lies among the others makes the hidden layers learn more than the
    mean needs, and that lowers the error of the mean on new heats.
    """
    classes = odds.shape[2]
    apart = places[:, :, None] * classes - torch.arange(0.5, classes)[:, None]
    return -((-apart.square().clamp(max=100) / 2).softmax(2) * odds.log_softmax(2)).sum(2)


def _pools(tables: Sequence[EncodedTable]) -> tuple[torch.Tensor, torch.Tensor]:
    """Each member's positions in its table, padded, and how many they are."""
    pools = [torch.from_numpy(np.flatnonzero(bag)) for encoded in tables for bag in encoded.bags]
    sizes = torch.tensor([len(pool) for pool in pools])
    return nn.utils.rnn.pad_sequence(pools, batch_first=True), sizes
