"""The recipes, and what their settings may be. Nothing here loads torch until a recipe runs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from importlib import import_module
from numbers import Integral, Real
from types import ModuleType
from typing import Any

from platctl.datasets.table import Fold, Table
from platctl.errors import PlatctlError, UsageError, listing, suggestion
from platctl.progress import Progress
from platctl.registry.model import Fit


class Diverged(PlatctlError):
    """These settings gave no usable model; others may."""


@dataclass(frozen=True)
class Span:
    """The values that a setting may take, or that a search tries. Whole ends mean whole values."""

    low: float
    high: float
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    def checked(self, name: str, value: Any) -> float:
        kind, noun = (Integral, "whole number") if self.whole else (Real, "number")
        if not (isinstance(value, kind) and self.low <= float(value) <= self.high):
            raise UsageError(
                f"{option(name)} is {value}. Give a {noun} from {self.low:,.10g} to"
                f" {self.high:,.10g}."
            )
        return int(float(value)) if self.whole else float(value)


@dataclass(frozen=True)
class Recipe:
    """The folder of this name has a `recipe.py` with a `Settings` dataclass and a `fit`."""

    name: str
    cross_validates: bool  # else it is one fit, which sets some heats aside to calibrate on
    options: dict[str, Span]
    space: dict[str, Span]  # what a search varies
    trial_settings: dict[str, int]  # where a search departs from the defaults, to be affordable

    @property
    def module(self) -> ModuleType:
        return import_module(f"platctl.training.{self.name}.recipe")

    def checked(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The given settings as plain values, or a usage error."""
        for name in (name for name in settings if name not in self.options):
            if owners := [r.name for r in RECIPES.values() if name in r.options]:
                raise UsageError(
                    f"{option(name)} belongs to --recipe {owners[0]}. The {self.name} recipe takes"
                    f" {listing(map(option, self.options))}."
                )
            known = [field.name for field in fields(self.module.Settings)]
            if name not in known:
                raise UsageError(
                    f"The {self.name} recipe has no setting {name}. {suggestion(name, known)}"
                )
        return {
            name: self.options[name].checked(name, value) if name in self.options else value
            for name, value in settings.items()
        }

    def resolved(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Every setting, with defaults for those not given."""
        return asdict(self.module.Settings(**settings))

    def fit(
        self,
        table: Table,
        folds: Sequence[Fold],
        verification: Table | None,
        settings: dict[str, Any],
        seed: int,
        progress: Progress,
    ) -> Fit:
        fit: Fit = self.module.fit(
            table,
            folds,
            seed=seed,
            settings=self.module.Settings(**settings),
            verification=verification,
            progress=progress,
        )
        return fit


_COMMITTEE = Recipe(
    "committee",
    cross_validates=True,
    options={"steps": Span(10, 1_000_000), "learning_rate": Span(1e-6, 0.5)},
    # The gates' penalties stay as they are: they keep the influences sparse, which no score sees.
    space={
        "learning_rate": Span(0.004, 0.06, log=True),
        "sparse_hidden": Span(8, 32, log=True),
        "dense_hidden": Span(24, 96, log=True),
        "dense_dropout": Span(0.0, 0.4),
    },
    trial_settings={},
)
_PAPER = Recipe(
    "paper",
    cross_validates=False,
    options={
        "epochs": Span(1, 1_000_000),
        "hidden": Span(1, 1000),
        "learning_rate": Span(1e-6, 100.0),
        "momentum": Span(0.0, 0.999),
        "alpha": Span(0.001, 100.0),
    },
    space={
        "hidden": Span(3, 60, log=True),
        "learning_rate": Span(0.005, 0.8, log=True),
        "momentum": Span(0.0, 0.9),
        "alpha": Span(0.25, 2.0, log=True),
    },
    trial_settings={"epochs": 10_000},
)
RECIPES = {recipe.name: recipe for recipe in (_COMMITTEE, _PAPER)}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise UsageError(f"There is no recipe {name}. {suggestion(name, RECIPES)}")
    return RECIPES[name]


def option(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"
