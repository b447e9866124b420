"""Plant trials are stored, with their heats and verdicts."""

import sqlalchemy as sa
from alembic import op

revision = "38f5d1a7e2cb"
down_revision = "d02c6b9f4a17"


def upgrade() -> None:
    op.create_table(
        "plant_trial",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("heats", sa.Integer(), nullable=False),
        sa.Column("proposal_run_id", sa.Integer(), nullable=True),
        sa.Column("proposal_rank", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_plant_trial_analysis_run_id"
        ),
        sa.ForeignKeyConstraint(
            ["proposal_run_id"], ["analysis_run.id"], name="fk_plant_trial_proposal_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "name", name="pk_plant_trial"),
        sa.UniqueConstraint("name", name="uq_plant_trial_name"),
    )
    op.create_table(
        "plant_trial_setting",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("chance", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_plant_trial_setting_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "position", "parameter", name="pk_plant_trial_setting"
        ),
    )
    op.create_table(
        "plant_trial_parameter",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("start_value", sa.Double(), nullable=False),
        sa.Column("low_level", sa.Double(), nullable=False),
        sa.Column("high_level", sa.Double(), nullable=False),
        sa.Column("scatter", sa.Double(), nullable=False),
        sa.Column("partners", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"],
            ["analysis_run.id"],
            name="fk_plant_trial_parameter_analysis_run_id",
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "parameter", name="pk_plant_trial_parameter"),
    )
    op.create_table(
        "plant_trial_power",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("model_effect", sa.Double(), nullable=False),
        sa.Column("detectable", sa.Double(), nullable=True),
        sa.Column("heats_needed", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_plant_trial_power_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "parameter", "property", name="pk_plant_trial_power"
        ),
    )
    op.create_table(
        "plant_trial_assignment",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("plan_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("heat", sa.Text(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("last_load_id", sa.Integer(), nullable=False),
        sa.Column("tested_from", sa.DateTime(), nullable=True),
        sa.Column("was_made", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["plan_run_id"], ["analysis_run.id"], name="fk_plant_trial_assignment_plan_run_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_plant_trial_assignment"),
    )
    op.create_index(
        "ix_plant_trial_assignment_plan_run_id_position",
        "plant_trial_assignment",
        ["plan_run_id", "position"],
    )
    op.create_table(
        "plant_trial_effect",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("plan_run_id", sa.Integer(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("effect", sa.Double(), nullable=True),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("model_effect", sa.Double(), nullable=False),
        sa.Column("heats", sa.Integer(), nullable=False),
        sa.Column("reached", sa.Double(), nullable=True),
        sa.Column("followed", sa.Boolean(), nullable=False),
        sa.Column("moved_along", sa.Text(), nullable=True),
        sa.Column("carried_by", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_plant_trial_effect_analysis_run_id"
        ),
        sa.ForeignKeyConstraint(
            ["plan_run_id"], ["analysis_run.id"], name="fk_plant_trial_effect_plan_run_id"
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "parameter", "property", name="pk_plant_trial_effect"
        ),
    )
    op.create_index("ix_plant_trial_effect_plan_run_id", "plant_trial_effect", ["plan_run_id"])
    op.create_table(
        "plant_trial_move",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("moved", sa.Text(), nullable=False),
        sa.Column("change", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_plant_trial_move_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "parameter", "moved", name="pk_plant_trial_move"
        ),
    )
    op.create_table(
        "plant_trial_test",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("point", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_plant_trial_test_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "point", "property", name="pk_plant_trial_test"),
    )
    op.create_table(
        "plant_trial_heat",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("heat", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name="fk_plant_trial_heat_analysis_run_id"
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "position", name="pk_plant_trial_heat"),
    )
    op.create_table(
        "plant_trial_verdict",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("effect_run_id", sa.Integer(), nullable=False),
        sa.Column("model_effect", sa.Double(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["effect_run_id"], ["analysis_run.id"], name="fk_plant_trial_verdict_effect_run_id"
        ),
        sa.ForeignKeyConstraint(["model_id"], ["model.id"], name="fk_plant_trial_verdict_model_id"),
        sa.PrimaryKeyConstraint("id", name="pk_plant_trial_verdict"),
    )
    op.create_index(
        "ix_plant_trial_verdict_model_id_parameter_property",
        "plant_trial_verdict",
        ["model_id", "parameter", "property"],
    )
