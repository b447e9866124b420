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

    @property
    def carried(self) -> dict[str, Any]:
        """To another tab, which has an opening period of its own."""
        opening = "since", str(self.choices.opening_day)
        return dict(each for each in self.given.items() if each != opening or "until" in self.given)


def given(visit: Visit) -> dict[str, Any]:
    return {name: text for name in NAMES if (text := visit.query.get(name, "").strip())}


def chosen(visit: Visit, *, lately: bool = False) -> Chosen:
    """With `lately`, a long history opens on its newest year, until the form says otherwise."""
    choices = visit.remembered("quality choices", lambda: platctl.quality_choices(visit.store))
    opening = {"since": str(choices.opening_day)} if lately and choices.opening_day else {}
    is_stated = "since" in visit.query or visit.query.get("until")
    return Chosen(given(visit) | ({} if is_stated else opening), choices)
