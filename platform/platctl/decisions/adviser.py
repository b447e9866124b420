"""What predicting, explaining and optimising share: a model, its past heats and the limits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection

from platctl.analysis.evaluation.skill import skilled_properties
from platctl.analysis.forecast import comparable_heats, predictions
from platctl.analysis.forecast.comparable_heats import Past
from platctl.analysis.forecast.constant_inputs import (
    Constants,
    Names,
    constants_of,
    departures,
    differs,
)
from platctl.analysis.forecast.pass_chance import HEATS_FOR_A_CHANCE, bounds_of
from platctl.analysis.forecast.predictions import Forecast, Forecaster
from platctl.datasets import table as tables
from platctl.datasets.dataset import split_tables
from platctl.datasets.matrix import Matrix, encode
from platctl.errors import UsageError, listing
from platctl.plant.lists import as_names
from platctl.plant.specs import GradeSpec, Limit, Limits, Specs, limits_text, parse_requirements
from platctl.progress import Progress, silent
from platctl.registry.stored_model import StoredModel
from platctl.store.plant.specs import read_specs

_GRADES_SHOWN = 6


@dataclass(frozen=True)
class Adviser:
    model: StoredModel
    forecaster: Forecaster
    specs: Specs
    required: Limits  # stated ad hoc, under the model's names
    unskilled: list[str]  # the properties for which the model is no better than the mean
    constants: Constants

    @staticmethod
    def load(connection: Connection, model: StoredModel, require: Iterable[str]) -> "Adviser":
        required = _required(model, require)
        screened = model.screened(connection)
        better = skilled_properties(model.metrics(connection))
        return Adviser(
            model,
            Forecaster(model.predictor, _past(model, screened)),
            read_specs(connection).tested_in(model.record.tested_in),
            required,
            [v.name for v in model.predictor.model.properties if v.name not in better],
            constants_of(screened, model.reasons(connection)),
        )

    @property
    def properties(self) -> list[str]:
        return [variable.name for variable in self.forecaster.model.properties]

    def limits(self, grade: str | None) -> dict[str, Limit]:
        """The grade's limits on predicted properties. One stated ad hoc replaces that end."""
        own, limits = self.specs.of(grade).properties, {}
        for name in self.properties:
            limit = self.required.get(name, Limit()).over(own.get(name, Limit()))
            if limit != Limit():
                limits[name] = limit if limit.low <= limit.high else self.required[name]
        return limits

    def forecast(
        self,
        values: pl.DataFrame,
        grades: Sequence[str | None],
        level: float = 0.9,
        progress: Progress = silent,
    ) -> Forecast:
        model = self.forecaster.model
        x = predictions.model_inputs(model.inputs, values, len(grades))
        by_grade = {grade: bounds_of(model.properties, self.limits(grade)) for grade in set(grades)}
        bounds = np.array([by_grade[grade] for grade in grades])
        found = self.forecaster.forecast(x, grades, bounds, level, progress)
        causes = found.causes | predictions.unseen_texts(model.inputs, values, x)
        return replace(found, causes=causes, departures=self.departures(values, grades))

    def departures(self, values: pl.DataFrame, grades: Sequence[str | None]) -> Names:
        """For each row, what it has of another value than all the training heats had."""
        found = departures(self.constants, values, len(grades))
        if own := self.model.record.grade:
            found[differs(pl.Series(grades), own).fill_null(False).to_numpy()] |= {"grade"}
        return found

    def off_spec(self, values: pl.DataFrame, grades: Sequence[str | None]) -> pl.Series:
        """For each row, the elements that lie outside its grade's limits."""
        faults: list[list[str]] = [[] for _ in grades]
        of_rows = pl.Series(grades, dtype=pl.String)
        for grade in self.specs.grades.keys() & set(grades):
            for name, limit in self.specs.of(grade).composition.items():
                if name in values.schema:
                    # A value converted from ppm may miss its limit by the last bit.
                    outside = ~values[name].round(12).is_between(limit.low, limit.high)
                    for row in (outside & (of_rows == grade)).arg_true():
                        faults[row].append(f"{name} {values[name][row]:g} ({limit.text(name)})")
        return pl.Series("off_spec", [", ".join(found) or None for found in faults], pl.String)

    def cautions(self, grades: Sequence[str | None], found: Forecast) -> list[str]:
        """What the figures of these rows leave out."""
        notes, own = [], self.model.record.grade
        for name in sorted(self.constants.keys() & frozenset().union(*found.departures)):
            usual = self.constants[name]
            shown = usual if isinstance(usual, str) else f"{usual:g}"
            notes.append(
                f"Every training heat had {name} {shown}, so the model cannot tell what another"
                " value does."
            )
        if own and (others := sum(grade not in (None, own) for grade in grades)):
            notes.append(f"{others} rows are not of grade {own}, the only one the model knows.")
        named = sorted({grade for grade in grades if grade})
        specified = {name for grade in named for name in self.specs.of(grade).properties}
        if unknown := sorted(specified - set(self.properties)):
            notes.append(f"The chance leaves out {listing(unknown)}, which the model lacks.")
        if self.specs.grades and (bare := [g for g in named if self.specs.of(g) == GradeSpec()]):
            notes.append(f"There is no specification for {listing(bare)}.")
        limited = found.limited()
        scarce = limited & (self.forecaster.scatter.heats < HEATS_FOR_A_CHANCE)
        if scarce.any():
            notes.append(
                f"There is no chance for {listing(np.array(self.properties)[scarce])}: that needs"
                f" {HEATS_FOR_A_CHANCE} training heats with a result."
            )
        if weak := [name for name in np.array(self.properties)[limited] if name in self.unskilled]:
            notes.append(
                f"The model is no better than the mean for {listing(weak)}, so that chance says"
                " little about these inputs."
            )
        drawn = {grade for grade, x in zip(grades, found.x, strict=True) if np.isnan(x).any()}
        if rare := [g for g in named if g in drawn and not self.forecaster.past.peers(g).grade]:
            notes.append(
                f"Fewer than {comparable_heats.FEWEST_HEATS} training heats are of"
                f" {listing(rare)}, so unknown inputs are drawn from all grades."
            )
        return notes

    def checked_beside_inputs(self) -> set[str]:
        """The parameters that can flag a row, though the model does not take them."""
        limited = {name for spec in self.specs.grades.values() for name in spec.composition}
        return (limited | self.constants.keys()) - {v.name for v in self.forecaster.model.inputs}

    def limit_lines(self, grades: Iterable[str | None]) -> list[str]:
        tested = f", {condition}" if (condition := self.model.record.condition) else ""
        lines = [
            f"Limits{f' for {grade}{tested}' if grade else ''}: {limits_text(limits)}."
            for grade in dict.fromkeys(g if g in self.specs.grades else None for g in grades)
            if (limits := self.limits(grade))
        ]
        if len(lines) > _GRADES_SHOWN:
            return [*lines[:_GRADES_SHOWN], "`platctl specs` lists the other grades' limits."]
        return lines

    def settings(self) -> dict[str, Any]:
        """What every stored answer records."""
        return {
            "spec_version": self.specs.version,
            "require": [limit.text(name) for name, limit in self.required.items()],
            "seed": comparable_heats.SEED,
        }

    def results(self, keys: pl.DataFrame, found: Forecast) -> dict[str, pl.DataFrame]:
        """A forecast as the store keeps it."""
        model = self.forecaster.model
        rows = keys.rename({"row": "source_row"}, strict=False).with_columns(
            *predictions.verdict_frame(model, found),
            predictions.inputs_as_json(model.inputs, found.x),
        )
        return {
            "predicted_row": rows.with_row_index("position", 1),
            "prediction": predictions.long_frame(model, found),
        }


def _required(model: StoredModel, texts: Iterable[str]) -> dict[str, Limit]:
    required: dict[str, Limit] = {}
    for typed, limit in parse_requirements(as_names(texts)):
        name = model.predictor.model.properties[model.property_position(typed)].name
        required[name] = both = required.get(name, Limit()) & limit
        if both.low > both.high:
            raise UsageError(f"No result can meet {both.text(name)}. Check --require.")
    return required


def _past(stored: StoredModel, matrix: Matrix) -> Past:
    model = stored.predictor.model
    parts = list(filter(None, split_tables(matrix, model.inputs, model.properties)))
    x, y, heats, rows = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("x", "y", "heats", "rows")
    )
    recorded = encode(matrix.inputs, model.inputs, len(matrix.samples))[rows] == x
    keys = matrix.samples["sample_id", "heat", "billet", "sample", "grade", "split"][rows]
    return Past(tables.Table(model.inputs, model.properties, x, y, heats, rows), recorded, keys)
