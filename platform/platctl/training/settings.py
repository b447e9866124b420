"""The committee's settings. docs/methods/model.md says what each part is for."""

import math
from dataclasses import asdict, dataclass

from platctl.errors import UsageError

_LEAST = {"steps": 1, "batch": 1, "members": 5, "fold_members": 2, "process_points": 10}
_LEAST |= {"sparse_hidden": 1, "dense_hidden": 1}


@dataclass(frozen=True)
class Settings:
    steps: int = 600  # at 2,000 samples or fewer; more samples get more, and larger batches
    batch: int = 128
    members: int = 10
    fold_members: int = 4  # in each round of cross-validation
    learning_rate: float = 0.02
    sparse_hidden: int = 16
    sparse_penalty: float = 4.0  # the price of an open gate
    dense_hidden: int = 64
    dense_penalty: float = 10.0
    dense_dropout: float = 0.2
    process_points: int = 2000  # the most samples that the Gaussian process keeps

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            least = _LEAST.get(name, 0)
            below = 1 if name in {"dense_dropout", "learning_rate"} else math.inf
            if not least <= value < below:
                most = "" if math.isinf(below) else f" and below {below}"
                raise UsageError(f"The setting {name} is {value}; give at least {least}{most}.")
