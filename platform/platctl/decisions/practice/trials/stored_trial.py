"""A plant trial as it was planned, with the heats that have been assigned to it since."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from platctl.decisions.practice.trials.heat_states import heat_states, unassigned
from platctl.decisions.practice.trials.plan_notes import power_summary
from platctl.errors import Code, PlatctlError
from platctl.notebook import as_html
from platctl.plant.spelling import resolve_name
from platctl.plant.text import unused_name
from platctl.registry.default_model import choose_model
from platctl.registry.records import ModelRecord
from platctl.store.analyses.plant_trials import read_assignments, read_trials
from platctl.store.analyses.stored_runs import rows_of, run_facts
from platctl.store.connection import Connection

_OWN_COLUMNS = "order", "chance", "heat", "state"
_ORDERS = ("parameter", "parameters"), ("property", "properties")
_TABLES = "plant_trial", "plant_trial_setting", "plant_trial_parameter", "plant_trial_power"
_WITHDRAWN = pl.Schema(
    {"order": int, "heat": str, "reason": str, "author": str, "withdrawn_at": datetime}
)


@dataclass(frozen=True, eq=False)
class PlantTrial:
    """An effect is that of going from a parameter's `low_level` to its `high_level`.

    Attributes:
        run_id: The stored plan, or None if it was not stored.
        rows: The runs: `order`, each varied parameter, and the `chance` of passing.
        varied: parameter, unit, start_value, low_level, high_level, scatter, partners.
        power: For each parameter and property: the `model_effect`, the smallest `detectable` one,
            and the `heats_needed` for the model's, which is blank for over a thousand.
        heats: For each run: `order`, its `heat`, that heat's `state`, `author` and `assigned_at`.
        withdrawn: order, heat, reason, author, withdrawn_at.
        settings: Among them are the `start`, the `limits`, the `seed` and the `confidence`.
    """

    name: str | None
    run_id: int | None
    created_at: datetime | None
    author: str | None
    model: ModelRecord
    grade: str | None
    proposal: int | None
    rank: int | None
    settings: dict[str, Any]
    rows: pl.DataFrame
    varied: pl.DataFrame
    power: pl.DataFrame
    heats: pl.DataFrame
    withdrawn: pl.DataFrame
    notes: list[str]

    @property
    def summary(self) -> list[str]:
        """What the heats can show, in a sentence or two for each parameter."""
        return power_summary(self.varied, self.power, len(self.rows))

    @property
    def recipe(self) -> str | None:
        """What to make, in a sentence, where no grade says so or the grade has several recipes."""
        if not (entries := self.settings.get("recipe")):
            return None
        return (
            f"Make all runs as this steel, with its usual range in brackets: {'; '.join(entries)}."
        )

    @property
    def columns(self) -> dict[str, str]:
        """Each varied parameter's column in `rows`."""
        return dict(zip(self.varied["parameter"], self.rows.columns[1:-1], strict=True))

    @property
    def sheet(self) -> pl.DataFrame:
        """The `rows`, each with its heat and that heat's state."""
        return self.rows.hstack(self.heats["heat", "state"])

    def _repr_html_(self) -> str:
        title = f"Trial {self.name or '(not stored)'}, for {self.settings['start']}."
        return as_html(
            self.sheet, [title, *self.summary, *filter(None, [self.recipe]), *self.notes]
        )


def trial_of(
    model: ModelRecord, settings: dict[str, Any], frames: dict[str, pl.DataFrame], **facts: Any
) -> PlantTrial:
    """From a plan's run. `facts` replace those of a trial that is not stored."""
    parameter, name = (pl.col(key).cast(pl.Enum(settings[names])) for key, names in _ORDERS)
    varied, values = frames["plant_trial_parameter"].sort(parameter), frames["plant_trial_setting"]
    runs = values.unique("position").sort("position")
    rows = runs.select(order=pl.col("position").cast(pl.Int64))
    for each in varied["parameter"]:
        column = values.filter(parameter=each).sort("position")["value"]
        rows = rows.hstack([column.alias(unused_name(each, [*rows.columns, *_OWN_COLUMNS]))])
    plan = frames["plant_trial"].row(0, named=True)
    own: dict[str, Any] = dict.fromkeys(("run_id", "created_at", "author"))
    own |= {"heats": unassigned(len(rows)), "withdrawn": _WITHDRAWN.to_frame()}
    return PlantTrial(
        name=plan["name"],
        model=model,
        grade=plan["grade"],
        proposal=plan["proposal_run_id"],
        rank=plan["proposal_rank"],
        settings=settings,
        rows=rows.hstack([runs["chance"].fill_nan(None)]),
        varied=varied,
        power=frames["plant_trial_power"].sort(parameter, name),
        notes=settings["notes"],
        **own | facts,
    )


def read_trial(connection: Connection, typed: str) -> PlantTrial:
    trials = read_trials(connection)
    if trials.is_empty():
        remedy = "Plan one with `platctl.plan_trial()`."
        raise PlatctlError("There is no trial.", remedy, code=Code.UNKNOWN_NAME, argument="name")
    name = resolve_name(typed, trials["name"], "trial", "name")
    plan = trials.row(by_predicate=pl.col("name") == name, named=True)
    run_id, facts = plan["run_id"], run_facts(connection, plan["run_id"]) or {}
    frames = {t: rows_of(connection, run_id, t)[0].drop("analysis_run_id") for t in _TABLES}
    assigned = read_assignments(connection).filter(plan_run_id=run_id)
    withdrawn = assigned.filter("withdrawn").rename(
        {"position": "order", "created_at": "withdrawn_at"}
    )
    model, standing = choose_model(connection, plan["model_id"]), assigned.filter("standing")
    judged = facts["settings"]["properties"]
    return trial_of(
        model,
        facts["settings"],
        frames,
        **{key: plan[key] for key in ("run_id", "created_at", "author")},
        heats=heat_states(connection, standing, plan["heats"], plan["grade"], model, judged),
        withdrawn=withdrawn[_WITHDRAWN.names()],
    )
