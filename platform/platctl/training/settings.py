"""Each recipe's settings, with their defaults and their limits."""

from typing import Annotated

from pydantic import Field, GetPydanticSchema
from pydantic.dataclasses import dataclass

from platctl.arguments import STRICTNESS, Checked, Count, give

Penalty = Annotated[float, Field(ge=0), give("a number from 0")]
Dropout = Annotated[float, Field(ge=0, lt=1), give("a share from 0 to below 1")]


def within(low: float, high: float) -> GetPydanticSchema:
    """Annotates a number with its limits. Whole ends mean whole values."""
    noun = "whole number" if isinstance(low, int) else "number"
    limits, remedy = Field(ge=low, le=high), give(f"a {noun} from {low:,.10g} to {high:,.10g}")
    return GetPydanticSchema(lambda kind, schema: schema(Annotated[kind, limits, remedy]))


@dataclass(frozen=True, config=STRICTNESS)
class Settings(Checked):
    """The committee's settings.

    Attributes:
        steps: Training steps at 2,000 samples or fewer. More samples get more, and larger batches.
        batch: Samples in each step, for each member.
        members: Networks of each family, each of which leaves out a fifth of the heats.
        fold_members: The same in each round of cross-validation.
        learning_rate: At its peak.
        sparse_hidden: Units in each layer of the sparse networks.
        sparse_penalty: Their price for an open gate, which is an input in use.
        dense_hidden: Units in each layer of the dense networks and the wave networks.
        dense_penalty: The dense networks' price for an open gate. The wave networks pay a fifth.
        dense_dropout: The share of a heat's inputs that each step hides from the dense networks.
            Half of it is hidden from the wave networks.
        process_points: The most samples that each Gaussian process and the neighbours keep.
    """

    steps: Annotated[int, within(10, 1_000_000)] = 600
    batch: Count = 128
    members: Annotated[int, within(5, 10_000)] = 10
    fold_members: Annotated[int, within(2, 10_000)] = 4
    learning_rate: Annotated[float, within(1e-6, 0.5)] = 0.02
    sparse_hidden: Count = 16
    sparse_penalty: Penalty = 4.0
    dense_hidden: Count = 64
    dense_penalty: Penalty = 10.0
    dense_dropout: Dropout = 0.2
    process_points: Annotated[int, within(10, 10**9)] = 5000


@dataclass(frozen=True, config=STRICTNESS)
class PaperSettings(Checked):
    """The settings of the paper's recipe. The defaults are the paper's own.

    Attributes:
        epochs: Passes over the samples.
        hidden: Units in the hidden layer.
        learning_rate: The size of each correction.
        momentum: How much of the last correction the next one keeps.
        alpha: The sigmoid's steepness.
    """

    epochs: Annotated[int, within(1, 1_000_000)] = 100_000
    hidden: Annotated[int, within(1, 1000)] = 25
    learning_rate: Annotated[float, within(1e-6, 100.0)] = 0.4
    momentum: Annotated[float, within(0.0, 0.999)] = 0.6
    alpha: Annotated[float, within(0.001, 100.0)] = 1.0
