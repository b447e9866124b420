"""The filters that every quality page has, from its address."""

from dataclasses import dataclass
from typing import Any

import platctl
from platctl_web.shell.visit import Visit

NAMES = "grade", "dimension", "condition", "since", "until"


@dataclass(frozen=True)
class Chosen:
    """`given` are the arguments for the API, which also checks them."""

    given: dict[str, Any]
    choices: platctl.QualityChoices

    @property
    def key(self) -> tuple[Any, ...]:
        return tuple(self.given.items())


def given(visit: Visit) -> dict[str, Any]:
    return {name: text for name in NAMES if (text := visit.query.get(name, "").strip())}


def chosen(visit: Visit) -> Chosen:
    choices = visit.remembered("quality choices", lambda: platctl.quality_choices(visit.store))
    return Chosen(given(visit), choices)
