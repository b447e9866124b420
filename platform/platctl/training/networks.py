"""Many small networks, for every member of every lesson, trained as one batched tensor."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from platctl.training.graph import Tensor
from platctl.training.lessons import Lesson

Weights = NDArray[np.float32]


@dataclass(frozen=True)
class Shape:
    hidden: int
    waves: int
    sparsity: float
    shared: bool
    learning_rate: float
    decay: float


@dataclass(frozen=True, eq=False)
class Trained:
    first: Weights  # (members, properties, hidden, columns)
    first_bias: Weights
    second: Weights
    second_bias: Weights
    last: Weights
    last_bias: Weights
    skip: Weights

    def write(self, views: Tensor) -> Tensor:
        """(members, rows, properties)"""
        members, properties, hidden, columns = self.first.shape
        z, soft = (views.take(view, axis=0).transpose(1, 0) for view in (0, 1))
        h = z.constant(self.first.reshape(-1, columns)) @ soft
        h = h.reshape(members, properties, hidden, -1) + self.first_bias
        h = z.constant(self.second) @ (h * h.apply("Sigmoid")) + self.second_bias
        out = z.constant(self.last) @ (h * h.apply("Sigmoid")) + self.last_bias
        out = out + z.constant(self.skip) @ z
        return out.reshape(members, properties, -1).transpose(0, 2, 1)


class Networks(pl.LightningModule):
    def __init__(
        self,
        lessons: Sequence[Lesson],
        shape: Shape,
        steps: int,
        batch: int,
        seed: int,
        after: Callable[[int], None],
    ) -> None:
        super().__init__()
        self.lessons, self.shape, self.steps, self.batch = lessons, shape, steps, batch
        self.after = after
        self.random = torch.Generator().manual_seed(seed)
        columns = max(lesson.views.shape[2] for lesson in lessons)
        self.x = torch.cat(
            [functional.pad(le.views[:2], (0, columns - le.views.shape[2])) for le in lessons], 1
        )
        self.y = torch.cat([lesson.targets for lesson in lessons])
        starts = np.cumsum([0] + [len(lesson.targets) for lesson in lessons])
        pools = [
            torch.tensor(np.flatnonzero(bag) + start)
            for lesson, start in zip(lessons, starts, strict=False)
            for bag in lesson.bags
        ]
        self.sizes = torch.tensor([len(pool) for pool in pools])[:, None]
        self.pools = nn.utils.rnn.pad_sequence(pools, batch_first=True)
        m, p, h = len(pools), self.y.shape[1], shape.hidden

        def uniform(*size: int) -> nn.Parameter:
            values = torch.rand(m, p, *size, generator=self.random) * 2 - 1
            return nn.Parameter(values / math.sqrt(size[-1]))

        def zeros(*size: int) -> nn.Parameter:
            return nn.Parameter(torch.zeros(m, p, *size))

        self.first, self.first_bias = uniform(h, columns), zeros(h, 1)
        self.second, self.second_bias = uniform(h, h), zeros(h, 1)
        self.last, self.last_bias = zeros(1, h), zeros(1, 1)
        self.skip = zeros(1, columns)
        self.gate = nn.Parameter(torch.ones(m, p, 1, columns))

    def training_step(self, step: int) -> torch.Tensor:
        m, p, h, _ = self.first.shape
        picks = (torch.rand(m, self.batch, generator=self.random) * self.sizes).long()
        rows = self.pools.gather(1, picks.minimum(self.sizes - 1))
        z, soft = self.x[:, rows].mT
        y = self.y[rows].mT
        first, skip = self.first * self.gate, self.skip * self.gate
        hidden = (first.flatten(1, 2) @ soft).view(m, p, h, -1) + self.first_bias
        hidden = self.second @ functional.silu(hidden) + self.second_bias
        out = (self.last @ functional.silu(hidden) + self.last_bias)[:, :, 0] + skip[:, :, 0] @ z
        known = ~y.isnan()
        squared = ((out - y.nan_to_num()) * known).square().sum(2) / known.sum(2).clamp(min=1)
        strength = (first.square().sum(2) + skip.square().sum(2) + 1e-10).sqrt()
        penalty = (strength / 0.02).log1p().sum(2) * self.shape.sparsity / self.sizes.clamp(min=500)
        return (0.5 * (squared + 1e-4).log() + min(1, step / self.steps / 0.3) * penalty).sum()

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        self.after(batch_idx + 1)

    def configure_optimizers(self) -> Any:
        rate = self.shape.learning_rate
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=self.shape.decay, fused=True)
        cycle = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=self.steps)
        return [optimizer], [{"scheduler": cycle, "interval": "step"}]

    def trained(self, index: int) -> Trained:
        start = sum(len(lesson.bags) for lesson in self.lessons[:index])
        members = slice(start, start + len(self.lessons[index].bags))
        columns = self.lessons[index].views.shape[2]
        first, skip = ((w * self.gate)[..., :columns] for w in (self.first, self.skip))
        weights = first, self.first_bias, self.second, self.second_bias, self.last, self.last_bias
        return Trained(*(w[members].detach().numpy().copy() for w in (*weights, skip)))
