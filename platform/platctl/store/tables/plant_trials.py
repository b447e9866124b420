"""Plant trials: their plans, their heats, their effects, and what those say of each model.

A plan and an analysis are each a run. Other records name a trial by its `plan_run_id`.
"""

from sqlalchemy import Boolean, Column, DateTime, Double, ForeignKey, Index, Integer, Text

from platctl.store.tables.columns import answer_table, dated_table, reference


def _run(name: str, *, nullable: bool = False) -> Column[int]:
    return Column(name, Integer, ForeignKey("analysis_run.id"), nullable=nullable)


# A plan also has `base_point` rows: some past heats, moved to the middle of the trial.
plant_trial = answer_table(
    "plant_trial",
    Column("name", Text, primary_key=True, unique=True),
    Column("grade", Text),
    Column("heats", Integer, nullable=False),
    _run("proposal_run_id", nullable=True),
    Column("proposal_rank", Integer),
)

plant_trial_setting = answer_table(
    "plant_trial_setting",
    Column("position", Integer, primary_key=True),
    Column("parameter", Text, primary_key=True),
    Column("value", Double, nullable=False),
    Column("chance", Double),
)

plant_trial_parameter = answer_table(
    "plant_trial_parameter",
    Column("parameter", Text, primary_key=True),
    Column("unit", Text),
    *(Column(name, Double, nullable=False) for name in ("start_value", "low_level", "high_level")),
    Column("scatter", Double, nullable=False),
    Column("partners", Text),
)

# Here and below, an effect is that of going from the parameter's low level to its high one.
plant_trial_power = answer_table(
    "plant_trial_power",
    Column("parameter", Text, primary_key=True),
    Column("property", Text, primary_key=True),
    Column("unit", Text),
    Column("model_effect", Double, nullable=False),
    Column("detectable", Double),
    Column("heats_needed", Integer),
)

# A run has the heat of its newest row, unless that row withdraws it.
plant_trial_assignment = dated_table(
    "plant_trial_assignment",
    _run("plan_run_id"),
    Column("position", Integer, nullable=False),
    Column("heat", Text, nullable=False),
    Column("withdrawn", Boolean, nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text),
    # What could be known then: the newest load, any test before that time, and a varied value.
    Column("last_load_id", Integer, nullable=False),
    Column("tested_from", DateTime),
    Column("was_made", Boolean, nullable=False),
    Index(None, "plan_run_id", "position"),
)

plant_trial_effect = answer_table(
    "plant_trial_effect",
    Column("parameter", Text, primary_key=True),
    Column("property", Text, primary_key=True),
    _run("plan_run_id"),
    Column("unit", Text),
    *(Column(name, Double) for name in ("effect", "low", "high")),
    Column("verdict", Text, nullable=False),
    Column("model_effect", Double, nullable=False),
    Column("heats", Integer, nullable=False),
    # The share of the planned step that the heats really made, and whether that was enough.
    Column("reached", Double),
    Column("followed", Boolean, nullable=False),
    Column("moved_along", Text),
    Column("carried_by", Text),  # those of them that may carry a material part of the effect
    Index(None, "plan_run_id"),
)

# How far a varied parameter really moved, and each other one that `moved` with it.
plant_trial_move = answer_table(
    "plant_trial_move",
    Column("parameter", Text, primary_key=True),
    Column("moved", Text, primary_key=True),
    Column("change", Double, nullable=False),
)

# Each result that counted. The inputs of its test are the analysis's `base_point` of that number.
plant_trial_test = answer_table(
    "plant_trial_test",
    Column("point", Integer, primary_key=True),
    Column("property", Text, primary_key=True),
    Column("position", Integer, nullable=False),
)

plant_trial_heat = answer_table(
    "plant_trial_heat",
    Column("position", Integer, primary_key=True),
    Column("heat", Text),
    Column("state", Text, nullable=False),
)

# For a model's influence, the newest row is in force.
plant_trial_verdict = dated_table(
    "plant_trial_verdict",
    reference("model"),
    Column("parameter", Text, nullable=False),
    Column("property", Text, nullable=False),
    _run("effect_run_id"),
    Column("model_effect", Double, nullable=False),
    Column("verdict", Text, nullable=False),
    Index(None, "model_id", "parameter", "property"),
)
