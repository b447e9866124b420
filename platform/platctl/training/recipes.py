"""The two recipes. Nothing here loads torch until one of them runs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from importlib import import_module
from threading import Lock
from types import ModuleType
from typing import Any

from platctl.datasets.request import USUAL_INPUTS, Request
from platctl.datasets.table import Fold, Table
from platctl.errors import Code, PlatctlError, UsageError, suggestion
from platctl.mentions import Argument
from platctl.progress import Progress
from platctl.registry.model import Fit
from platctl.training.settings import PaperSettings, Settings

# Threads that enter torch's circular imports by different doors may find it half loaded.
_importing = Lock()


class Diverged(PlatctlError):
    """These settings gave no usable model; others may."""

    code = Code.TRAINING_DIVERGED


@dataclass(frozen=True)
class Span:
    """The values that a search tries. Whole ends mean whole values."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Recipe:
    """The folder of this name has a `recipe.py` with a `fit`."""

    name: str
    cross_validates: bool  # else it is one fit, which sets some heats aside to calibrate on
    settings: type[Settings | PaperSettings]
    space: dict[str, Span]  # what a search varies
    trial_settings: dict[str, int]  # where a search departs from the defaults, to be affordable

    @property
    def setting_names(self) -> list[str]:
        return [field.name for field in fields(self.settings)]

    def resolved(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting, checked, with defaults for those not given."""
        if unknown := [name for name in given if name not in self.setting_names]:
            raise self._unknown(unknown[0])
        return asdict(self.settings(**given))

    def settled(self, request: Request) -> Request:
        """The paper's network keeps the paper's number of inputs, unless another is asked for."""
        is_open = request.parameters == "auto" and not self.cross_validates
        return replace(request, parameters=USUAL_INPUTS) if is_open else request

    def load(self, progress: Progress) -> ModuleType:
        progress("Loading the training libraries", 0, None)
        with _importing:
            return import_module(f"platctl.training.{self.name}.recipe")

    def fit(
        self,
        table: Table,
        folds: Sequence[Fold],
        verification: Table | None,
        settings: dict[str, Any],
        seed: int,
        progress: Progress,
        everything: Table | None = None,
    ) -> Fit:
        """Only a recipe that cross-validates takes `everything`."""
        fit: Fit = self.load(progress).fit(
            table,
            folds,
            seed=seed,
            settings=self.settings(**settings),
            verification=verification,
            progress=progress,
            **({"everything": everything} if everything else {}),
        )
        return fit

    def _unknown(self, setting: str) -> UsageError:
        for other in RECIPES.values():
            if setting in other.setting_names:
                return UsageError(
                    f"{Argument(setting)} belongs to {Argument('recipe', other.name)}.",
                    f"Choose that, or leave it out for the {self.name} recipe.",
                    code=Code.CONFLICTING_ARGUMENTS,
                    argument=setting,
                )
        return UsageError(
            f"The {self.name} recipe has no setting {setting}.",
            suggestion(setting, self.setting_names),
            code=Code.INVALID_ARGUMENT,
            argument="settings",
            candidates=self.setting_names,
        )


_COMMITTEE = Recipe(
    "committee",
    cross_validates=True,
    settings=Settings,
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
    settings=PaperSettings,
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
        raise UsageError(
            f"There is no recipe {name}.",
            suggestion(name, RECIPES),
            code=Code.INVALID_ARGUMENT,
            argument="recipe",
            candidates=RECIPES,
        )
    return RECIPES[name]
