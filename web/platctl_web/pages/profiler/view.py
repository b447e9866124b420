"""What the profiler's address asks for. static/js/profiler/state.js writes the same arguments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from starlette.datastructures import QueryParams

import platctl
from platctl_web.shell import forms
from platctl_web.shell.visit import Visit

COLUMNS, MOST_COLUMNS = 6, 40


def usual_profile(visit: Visit) -> platctl.Profile:
    model = visit.model()
    return visit.remembered(
        ("profile", model.record.id), lambda: platctl.open_profile(visit.store, model)
    )


def profile_of(visit: Visit, query: QueryParams) -> platctl.Profile:
    """Without a model in the address, the steel takes the one that `predict` would give it."""
    asked: dict[str, Any] = {
        name: text for name in ("model", "grade", "heat", "billet") if (text := query.get(name))
    }
    if sample := query.get("sample"):
        asked["sample_id"] = sample
    if asked.keys() <= {"model"}:
        return usual_profile(visit)

    def opened() -> platctl.Profile:
        try:
            return platctl.open_profile(visit.store, **asked)
        except platctl.UsageError as error:
            if error.code != platctl.Code.AMBIGUOUS or "model" in asked:
                raise
            return platctl.open_profile(visit.store, _riskiest_model(visit, query), **asked)

    return visit.remembered(("profile", *asked.items()), opened)


def _riskiest_model(visit: Visit, query: QueryParams) -> int:
    """Where a heat may be tested in several conditions, the one behind its page's verdict."""
    with suppress(platctl.PlatctlError):
        if heat := query.get("heat"):
            return int(platctl.heat_outlook(visit.store, heat).rows["model_id"][0])
    return visit.model().record.id


class View:
    """A `lenient` one leaves out what it cannot use, and lists that in `dropped`."""

    def __init__(self, visit: Visit, query: QueryParams, lenient: bool = False) -> None:
        self.query, self._lenient = query, lenient
        self.dropped: list[str] = []
        self.start = self.profile = profile_of(visit, query)
        self.lowest: dict[str, float] = {}
        self.highest: dict[str, float] = {}
        self._each("min.", lambda name, text: self._limit(self.lowest, name, text))
        self._each("max.", lambda name, text: self._limit(self.highest, name, text))
        self.changes = self._setting("set.")
        pinned = self._setting("pin.")
        self.pin = pinned if pinned or "pinned" in query else None
        self.window: dict[str, tuple[float, float]] = {}
        self._each("window.", self._edges)
        self.is_whole = query.get("range") == "all"

    @cached_property
    def property(self) -> str | None:
        """The one that a link came for."""
        with self._dropping():
            self.profile.inputs(name := self.query.get("property") or None)
            return name
        return None

    @cached_property
    def mapped(self) -> list[str]:
        """Two numeric parameters, or none."""
        names = self._known(self.query.getlist("map"))
        numeric = {each.name for each in self.profile.inputs() if not each.levels}
        return names if len(names) == 2 and {*names} <= numeric else []

    @cached_property
    def columns(self) -> list[str]:
        """Whatever is changed or mapped has one, so that no change is out of sight."""
        first, shown = (self._known(self.query.getlist(key)) for key in ("parameter", "show"))
        ranked = [each.name for each in self.profile.inputs(self.property)]
        if not shown:
            shown = [*dict.fromkeys([*first, *ranked])][:COLUMNS]
        used = *self.changes, *self.mapped, *self.window
        return [*dict.fromkeys([*first, *shown[:MOST_COLUMNS], *used])]

    @cached_property
    def require(self) -> list[str]:
        """The typed limits, as the library takes them."""
        lowest = [f"{name}>={value!r}" for name, value in self.lowest.items()]
        return lowest + [f"{name}<={value!r}" for name, value in self.highest.items()]

    def ranges(self) -> dict[str, tuple[float, float]]:
        """Those of the curves or the map that are wanted now, as the page has drawn their axes."""
        found: dict[str, tuple[float, float]] = {}
        for key, text in self.query.multi_items():
            if key.startswith("axis.") and len(found) < 2 * MOST_COLUMNS:
                low, _, high = text.partition(":")
                found[key.removeprefix("axis.")] = forms.number(low, key), forms.number(high, key)
        return found

    def _known(self, names: list[str]) -> list[str]:
        known = []
        for name in dict.fromkeys(names):
            with self._dropping():
                known.append(self.profile.input(name).name)
        return [*dict.fromkeys(known)]

    def _limit(self, ends: dict[str, float], name: str, text: str) -> None:
        name, value = self.profile.output(name).name, forms.number(text, "require")
        trial = (own | {name: value} if own is ends else own for own in (self.lowest, self.highest))
        self.profile = self.start.requiring(*trial)
        ends[name] = value

    def _edges(self, name: str, text: str) -> None:
        known, field = self.profile.input(name), f"window.{name}"
        if known.levels:
            raise forms.refusal(f"{name} is a text.", "A window's edges are numbers.", field)
        low, high = sorted(forms.number(end, field) for end in text.partition(":")[::2])
        for end in low, high:
            self.profile.checked({known.name: end})
        self.window[known.name] = low, high

    def _setting(self, prefix: str) -> dict[str, float | str]:
        values: dict[str, float | str] = {}

        def read(name: str, text: str) -> None:
            value = text if self.profile.input(name).levels else forms.number(text, prefix + name)
            values.update(self.profile.checked({name: value}))

        self._each(prefix, read)
        return values

    def _each(self, prefix: str, read: Callable[[str, str], None]) -> None:
        for key, text in self.query.items():
            if key.startswith(prefix):
                with self._dropping():
                    read(key.removeprefix(prefix), text)

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        try:
            yield
        except platctl.PlatctlError as error:
            if not self._lenient:
                raise
            self.dropped += [error.cause] * (error.cause not in self.dropped)
