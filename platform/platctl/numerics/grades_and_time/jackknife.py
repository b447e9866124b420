"""How much less sure a regression's slopes are than its assumptions make them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from platctl.numerics.arrays import Floats
from platctl.numerics.inverse_root import inverse_root


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows of a regression, whose last column is the result."""

    rows: Floats
    sums: Floats | None = None  # in place of the rows: their columns' products with each other

    def with_rows(self, more: Floats) -> "Block":
        """The rows are summed up once they outnumber their columns."""
        if self.sums is None and len(self.rows) + len(more) <= more.shape[1]:
            return Block(np.vstack([self.rows, more]))
        sums = more.T @ more
        if len(self.rows):
            sums += self.rows.T @ self.rows
        if self.sums is not None:
            sums += self.sums
        return Block(more[:0].copy(), sums)


def inflation(blocks: Sequence[Block], sums: Floats, precision: Floats) -> Floats:
    """(columns,): each slope's variance when blocks are left out in turn, as a multiple of its
    variance in theory; at least 1.

    In theory the rows' errors are independent with a variance of 1. `sums` are those of all the
    blocks, and `precision` is the ridge of each slope.
    """
    sums = sums + np.diag(np.append(precision, 0))
    root = inverse_root(sums[:-1, :-1])
    fit = root @ sums[:-1, -1]

    def without(block: Block) -> Floats:
        if block.sums is not None:
            rest = sums - block.sums
            return np.asarray(np.linalg.solve(rest[:-1, :-1].T, rest[-1, :-1]), dtype=np.float64)
        own = block.rows[:, :-1] @ root.T  # Woodbury's identity is quicker for so few rows
        errors = np.linalg.solve(np.eye(len(own)) - own @ own.T, block.rows[:, -1] - own @ fit)
        return np.asarray((fit - errors @ own) @ root)

    variances = np.var(list(map(without, blocks)), axis=0) * (len(blocks) - 1)
    return np.asarray(np.maximum(variances / (root**2).sum(axis=0), 1))
