"""The trim of one melt to one grade."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from platctl.analysis.forecast.predictions import Forecast
from platctl.analysis.optimization.proposals import InfeasibleError
from platctl.analysis.practice.trim.search import Mix
from platctl.datasets.steels import steels_of
from platctl.decisions.adviser import Adviser
from platctl.decisions.optimization.limits import all_limits
from platctl.decisions.optimization.start import Start
from platctl.decisions.practice.trim.composition import Composed, composed
from platctl.decisions.practice.trim.melt import Melt
from platctl.decisions.practice.trim.open_bands import open_bands
from platctl.decisions.practice.trim.outlook import Goal, Outlook, adviser_for
from platctl.decisions.practice.trim.request import TrimRequest
from platctl.decisions.specs.applied import AppliedLimits
from platctl.errors import invalid
from platctl.numerics.arrays import Floats
from platctl.plant.bands import DIMENSION, Spread
from platctl.plant.specs import GradeSpec, Specs
from platctl.progress import Progress
from platctl.store.connection import Connection


@dataclass(frozen=True, eq=False)
class Plan:
    """Where the properties are `blocked`, it is the trim for the composition alone."""

    melt: Melt
    limits: AppliedLimits
    composition: Composed
    kg: Floats
    notes: list[str] = field(default_factory=list)
    outlook: Outlook | None = None
    mix: Mix | None = None
    blocked: InfeasibleError | None = None

    @property
    def cost(self) -> float:
        return float(self.kg @ self.composition.ladle.prices)

    @property
    def forecast(self) -> Forecast | None:
        """After the trim."""
        return self.mix.forecast if self.mix else None

    @property
    def band_notes(self) -> list[str]:
        is_apart = bool(self.outlook and self.outlook.goals[0].band.text)
        return _band_notes(self.limits, on_properties=not is_apart)

    @property
    def chance(self) -> float | None:
        return None if self.forecast is None else float(self.forecast.chance[0])


@dataclass(frozen=True, eq=False)
class Planner:
    connection: Connection
    specs: Specs
    request: TrimRequest
    progress: Progress
    widely: bool = True  # whether a trim may draw on the heats of other grades

    def plan(self, melt: Melt) -> Plan:
        if self.specs.of(melt.grade) == GradeSpec() and not self.request.require:
            stored = f"load the limits of {melt.grade} with `platctl.load_specs()`, or "
            raise invalid(
                "There is nothing to meet.",
                f'First {stored * bool(melt.grade)}give a limit with `require=`, like "Rm>=1100".',
                "require",
            )
        adviser, notes = adviser_for(self.connection, self.specs, melt, self.request)
        found = self.with_model(melt, adviser)
        return replace(found, notes=notes + found.notes)

    def with_model(self, melt: Melt, adviser: Adviser | None) -> Plan:
        """A band may be on an element. If the trim takes the heat into another band, it is planned
        again, for the strictest limits of those on its way."""
        bands = dict(melt.bands)
        for _ in range(len(self.specs.banded_by) + 8):
            found = self._within(melt, adviser, limits := self.limits(melt, adviser, bands))
            ladle = found.composition.ladle
            for name, value in zip(ladle.names, ladle.after(found.kg), strict=True):
                if name in self.specs.band_parameters and name in bands:
                    seen = [*np.ravel(bands[name]), value]
                    bands[name] = Spread(min(seen), max(seen))
            if _both(self.limits(melt, adviser, bands)) == _both(limits):
                return found
        raise InfeasibleError("Each trim takes the heat into a band with other limits.")

    def limits(self, melt: Melt, adviser: Adviser | None, bands: dict[str, Any]) -> AppliedLimits:
        record = adviser.model.record if adviser else None
        steels = steels_of(self.specs, _keys(melt), bands, record.tested_in if record else None)
        size = self.request.dimension or (record and record.dimension) or bands.get(DIMENSION)
        steels = replace(steels, dimensions=size or np.nan)
        return AppliedLimits(self.specs, steels, adviser.properties if adviser else ())

    def _within(self, melt: Melt, adviser: Adviser | None, limits: AppliedLimits) -> Plan:
        try:
            plain = composed(melt, self.specs, limits.on_composition())
        except InfeasibleError as error:
            raise retold(
                error, " ".join([error.cause, *_band_notes(limits)]), error.remedy
            ) from None
        if adviser is None:
            return Plan(melt, limits, plain, plain.kg)
        confidence, notes, goals = self.request.confidence, list[str](), []
        for band in open_bands(self.connection, adviser, limits):
            start = Start(adviser, _keys(melt), pl.DataFrame(), melt.label, notes, band.limits)
            if demanded := all_limits(start, confidence, has_goal=True):
                goals.append(Goal(band, demanded))
        if not goals:
            note = "No limit on a property holds for this band, so only the composition counts."
            return Plan(melt, limits, plain, plain.kg, [note])
        outlook = Outlook(self.connection, adviser, melt, plain.ladle, goals)
        found = outlook.outcome(
            self.connection, plain, confidence, self.progress, widely=self.widely
        )
        notes, mix = [*dict.fromkeys(notes), *found.notes], found.mix
        return Plan(melt, limits, plain, mix.kg, notes, outlook, mix, found.blocked)


def retold(error: InfeasibleError, cause: str, remedy: str, **more: Any) -> InfeasibleError:
    facts: dict[str, Any] = {"argument": error.argument, "candidates": error.candidates}
    facts.update(error.fields, **more)
    return InfeasibleError(cause, remedy, **facts)


def _band_notes(limits: AppliedLimits, *, on_properties: bool = True) -> list[str]:
    every = [*limits.composition.values(), *[*limits.properties.values()] * on_properties]
    which = "limits" if on_properties else "composition limits"
    return [
        f"Since {doubt}, the strictest {which} that may apply are used."
        for doubt in sorted({own[0].doubt for own in every} - {""})
    ]


def _both(limits: AppliedLimits) -> object:
    return limits.on_composition(), limits.on_properties()


def _keys(melt: Melt) -> pl.DataFrame:
    return pl.DataFrame({"grade": [melt.grade]}, {"grade": str})
