"""The Lightning module that trains all the networks of all the tables in the same steps."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import nn
from torch.nn import functional

from platctl.training.committee.encoded_table import EncodedTable
from platctl.training.committee.encoding import View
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
        designs: Sequence[Design],
        *,
        steps: int,
        batch: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        super().__init__()
        self.steps, self.batch = steps, batch
        self.after_step: Callable[[int], None] = lambda done: None
        self._random = torch.Generator().manual_seed(seed)
        self.families = [Networks(design, tables, self._random) for design in designs]
        self._registered = nn.ModuleList(self.families)
        used = {view for design in designs for view in (design.view, design.skip_view)}
        self._views = {view: _stacked(tables, view) for view in used}
        self._targets = torch.cat([encoded.targets for encoded in tables])
        self._pools, self._sizes = _pools(tables)
        known = self._targets.isfinite()
        # (members, properties, 1): a property that few samples have weighs as much as the others.
        self._results = torch.stack(
            [known[pool[:size]].sum(0) for pool, size in zip(self._pools, self._sizes, strict=True)]
        ).clamp(min=1)[:, :, None]
        self._usual_errors = torch.full((len(designs), *self._results.shape), 0.8)
        groups = [group for family in self.families for group in family.parameter_groups()]
        self._optimizer = torch.optim.AdamW(groups, learning_rate, betas=(0.9, 0.99), fused=True)

    def configure_optimizers(self) -> Any:
        def one_cycle(step: int) -> float:
            done = (step + 1) / (self.steps + 1)
            cooled = max(0, done - _WARM_UP) / (1 - _WARM_UP)
            return min(done / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * cooled))

        schedule = torch.optim.lr_scheduler.LambdaLR(self._optimizer, one_cycle)
        return [self._optimizer], [{"scheduler": schedule, "interval": "step"}]

    def training_step(self, step: int) -> torch.Tensor:
        draws = torch.randint(2**31, (len(self._pools), self.batch), generator=self._random)
        rows = self._pools.gather(1, draws % self._sizes[:, None])
        views = {
            name: view.index_select(0, rows.flatten()).view(*rows.shape, *view.shape[1:])
            for name, view in self._views.items()
        }
        targets = self._targets[rows].mT  # (members, properties, batch)
        weights = targets.isfinite() * (self._sizes[:, None, None] / self._results / self.batch)
        eased = min(1, (step + 1) / self.steps / _EASE_IN)
        loss = torch.zeros(())
        for family, usual in zip(self.families, self._usual_errors, strict=True):
            predicted, price = family(views)
            errors = predicted - targets.nan_to_num()
            samples = self._sizes.clamp(min=family.design.least_samples)
            loss = loss + _misfit(errors, weights, usual, family.design.huber)
            loss = loss + eased * (price / samples).sum()
        return loss

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        self.after_step(batch_idx + 1)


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


def _stacked(tables: Sequence[EncodedTable], view: View) -> torch.Tensor:
    """All the tables' samples. One with fewer columns is padded with zeros."""
    parts = [encoded.views[view] for encoded in tables]
    columns = max(part.shape[2] for part in parts)
    return torch.cat([functional.pad(part, (0, columns - part.shape[2])) for part in parts])


def _pools(tables: Sequence[EncodedTable]) -> tuple[torch.Tensor, torch.Tensor]:
    """Each member's positions among the stacked samples, padded, and how many they are."""
    starts = np.cumsum([0, *(len(encoded.targets) for encoded in tables[:-1])])
    pools = [
        torch.tensor(np.flatnonzero(bag) + start)
        for encoded, start in zip(tables, starts, strict=True)
        for bag in encoded.bags
    ]
    sizes = torch.tensor([len(pool) for pool in pools])
    return nn.utils.rnn.pad_sequence(pools, batch_first=True), sizes
