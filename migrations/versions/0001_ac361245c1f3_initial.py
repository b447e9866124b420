"""Create the store."""

import sqlalchemy as sa
from alembic import op

revision = "ac361245c1f3"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "dataset",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("dimension", sa.Double(), nullable=True),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("condition", sa.Text(), nullable=True),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("grouping", sa.Text(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("last_load_id", sa.Integer(), nullable=False),
        sa.Column("layout", sa.JSON(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("samples", sa.LargeBinary(), nullable=False),
        sa.Column("inputs", sa.LargeBinary(), nullable=False),
        sa.Column("results", sa.LargeBinary(), nullable=False),
        sa.Column("marks", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dataset")),
    )
    op.create_table(
        "detail",
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("detail_id", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("text_value", sa.Text(), nullable=True),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("source_row", sa.Integer(), nullable=False),
        sa.Column("source_file", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("level", "owner_id", "detail_id", name=op.f("pk_detail")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "heat",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("cast_at", sa.DateTime(), nullable=True),
        sa.Column("load_id", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_heat")),
        sa.UniqueConstraint("name", name=op.f("uq_heat_name")),
    )
    op.create_table(
        "history",
        sa.Column("replaced_by", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("quantity_id", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("text_value", sa.Text(), nullable=True),
        sa.Column("qualifier", sa.Text(), nullable=True),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("source_row", sa.Integer(), nullable=False),
        sa.Column("source_file", sa.Integer(), nullable=True),
        sa.Column("new_value", sa.Double(), nullable=True),
        sa.Column("new_text_value", sa.Text(), nullable=True),
        sa.Column("new_qualifier", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint(
            "replaced_by", "kind", "level", "owner_id", "quantity_id", name=op.f("pk_history")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "lab_result",
        sa.Column("sample_id", sa.Integer(), nullable=False),
        sa.Column("property_id", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("qualifier", sa.Text(), nullable=True),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("source_row", sa.Integer(), nullable=False),
        sa.Column("source_file", sa.Integer(), nullable=True),
        sa.CheckConstraint(
            "value > -1e308 AND value < 1e308", name=op.f("ck_lab_result_finite_value")
        ),
        sa.PrimaryKeyConstraint("sample_id", "property_id", name=op.f("pk_lab_result")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "listed",
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("closed_by", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("load_id", "level", "owner_id", name=op.f("pk_listed")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_listed_level_owner_id"), "listed", ["level", "owner_id"], unique=False)
    op.create_table(
        "load",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("simulated", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("cursor", sa.Text(), nullable=True),
        sa.Column("undoes", sa.Integer(), nullable=True),
        sa.Column("notes", sa.JSON(), nullable=True),
        sa.Column("rows_read", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("lines_skipped", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("values_read", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("values_new", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("values_corrected", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("values_unchanged", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("values_rejected", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("values_skipped", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("values_removed", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("details_changed", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("retests", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("rows_vanished", sa.BigInteger(), server_default="0", nullable=False),
        sa.CheckConstraint(
            "values_read = values_new + values_corrected + values_unchanged + values_rejected + values_skipped",
            name=op.f("ck_load_reconciles"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_load")),
    )
    op.create_table(
        "measurement",
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("parameter_id", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("text_value", sa.Text(), nullable=True),
        sa.Column("qualifier", sa.Text(), nullable=True),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("source_row", sa.Integer(), nullable=False),
        sa.Column("source_file", sa.Integer(), nullable=True),
        sa.CheckConstraint(
            "level = 'heat' OR level = 'billet' OR level = 'sample'",
            name=op.f("ck_measurement_level"),
        ),
        sa.CheckConstraint(
            "(value IS NULL) <> (text_value IS NULL)", name=op.f("ck_measurement_number_or_text")
        ),
        sa.CheckConstraint(
            "value > -1e308 AND value < 1e308", name=op.f("ck_measurement_finite_value")
        ),
        sa.PrimaryKeyConstraint("level", "owner_id", "parameter_id", name=op.f("pk_measurement")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "parameter",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("is_text", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("description", sa.Text(), server_default="", nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_parameter")),
        sa.UniqueConstraint("name", name=op.f("uq_parameter_name")),
    )
    op.create_table(
        "property",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("description", sa.Text(), server_default="", nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_property")),
        sa.UniqueConstraint("name", name=op.f("uq_property_name")),
    )
    op.create_table(
        "retired",
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("heat_id", sa.Integer(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("retest", sa.Integer(), nullable=True),
        sa.Column("content", sa.BigInteger(), nullable=True),
        sa.Column("load_id", sa.Integer(), nullable=True),
        sa.Column("retired_by", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("level", "owner_id", name=op.f("pk_retired")),
    )
    op.create_table(
        "search",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("recipe", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("space", sa.JSON(), nullable=False),
        sa.Column("scored_heats", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_search")),
        sa.UniqueConstraint("digest", name=op.f("uq_search_digest")),
    )
    op.create_table(
        "spec_version",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_spec_version")),
    )
    op.create_table(
        "billet",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("heat_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("dimension", sa.Double(), nullable=True),
        sa.Column("load_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["heat_id"], ["heat.id"], name=op.f("fk_billet_heat_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_billet")),
        sa.UniqueConstraint("heat_id", "name", name=op.f("uq_billet_heat_id_name")),
    )
    op.create_table(
        "dataset_load",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("value_count", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["dataset.id"], name=op.f("fk_dataset_load_dataset_id")
        ),
        sa.ForeignKeyConstraint(["load_id"], ["load.id"], name=op.f("fk_dataset_load_load_id")),
        sa.PrimaryKeyConstraint(
            "dataset_id", "step", "parameter", "load_id", name=op.f("pk_dataset_load")
        ),
    )
    op.create_table(
        "dataset_parameter",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("kept", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("partners", sa.JSON(), nullable=False),
        sa.Column("coverage", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["dataset.id"], name=op.f("fk_dataset_parameter_dataset_id")
        ),
        sa.PrimaryKeyConstraint("dataset_id", "parameter", name=op.f("pk_dataset_parameter")),
    )
    op.create_table(
        "dataset_sample",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("sample_id", sa.Integer(), nullable=False),
        sa.Column("heat", sa.Text(), nullable=True),
        sa.Column("billet", sa.Text(), nullable=True),
        sa.Column("sample", sa.Text(), nullable=True),
        sa.Column("source_row", sa.Integer(), nullable=False),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("time", sa.DateTime(), nullable=True),
        sa.Column("heat_group", sa.Integer(), nullable=True),
        sa.Column("billet_mean", sa.Boolean(), nullable=False),
        sa.Column("split", sa.Text(), nullable=True),
        sa.Column("rule", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["dataset.id"], name=op.f("fk_dataset_sample_dataset_id")
        ),
        sa.PrimaryKeyConstraint("dataset_id", "sample_id", name=op.f("pk_dataset_sample")),
    )
    op.create_table(
        "exclusion",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("sample_id", sa.Integer(), nullable=False),
        sa.Column("property_id", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["property_id"], ["property.id"], name=op.f("fk_exclusion_property_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exclusion")),
    )
    op.create_table(
        "load_file",
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["load_id"], ["load.id"], name=op.f("fk_load_file_load_id")),
        sa.PrimaryKeyConstraint("load_id", "number", name=op.f("pk_load_file")),
    )
    op.create_table(
        "model",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("recipe", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("choices", sa.JSON(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("versions", sa.JSON(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("description", sa.JSON(), nullable=False),
        sa.Column("graph", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["dataset.id"], name=op.f("fk_model_dataset_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model")),
        sa.UniqueConstraint("name", name=op.f("uq_model_name")),
    )
    op.create_table(
        "rejection",
        sa.Column("load_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("source_row", sa.Integer(), nullable=False),
        sa.Column("source_column", sa.Text(), nullable=True),
        sa.Column("cell", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["load_id"], ["load.id"], name=op.f("fk_rejection_load_id")),
        sa.PrimaryKeyConstraint("load_id", "number", name=op.f("pk_rejection")),
    )
    op.create_table(
        "screened_value",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("sample_id", sa.Integer(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["dataset.id"], name=op.f("fk_screened_value_dataset_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_screened_value")),
    )
    op.create_table(
        "spec_entry",
        sa.Column("spec_version_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("minimum", sa.Double(), nullable=True),
        sa.Column("maximum", sa.Double(), nullable=True),
        sa.Column("price", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["spec_version_id"], ["spec_version.id"], name=op.f("fk_spec_entry_spec_version_id")
        ),
        sa.PrimaryKeyConstraint("spec_version_id", "position", name=op.f("pk_spec_entry")),
    )
    op.create_table(
        "trial",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("search_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("worker", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["search_id"], ["search.id"], name=op.f("fk_trial_search_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_trial")),
        sa.UniqueConstraint("search_id", "number", name=op.f("uq_trial_search_id_number")),
    )
    op.create_table(
        "analysis_run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["model.id"], name=op.f("fk_analysis_run_model_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_analysis_run")),
    )
    op.create_index(
        op.f("ix_analysis_run_model_id_method"),
        "analysis_run",
        ["model_id", "method"],
        unique=False,
    )
    op.create_table(
        "convergence",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("split", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("rms_error", sa.Double(), nullable=False),
        sa.Column("max_relative_error", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["model.id"], name=op.f("fk_convergence_model_id")),
        sa.PrimaryKeyConstraint("model_id", "split", "epoch", name=op.f("pk_convergence")),
    )
    op.create_table(
        "held_out_prediction",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("sample_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("split", sa.Text(), nullable=False),
        sa.Column("measured", sa.Double(), nullable=False),
        sa.Column("predicted", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["model_id"], ["model.id"], name=op.f("fk_held_out_prediction_model_id")
        ),
        sa.PrimaryKeyConstraint(
            "model_id", "sample_id", "property", name=op.f("pk_held_out_prediction")
        ),
    )
    op.create_table(
        "model_event",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["model_id"], ["model.id"], name=op.f("fk_model_event_model_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_event")),
    )
    op.create_table(
        "model_metric",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("split", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("samples", sa.Integer(), nullable=False),
        sa.Column("heats", sa.Integer(), nullable=False),
        sa.Column("mae", sa.Double(), nullable=False),
        sa.Column("rmse", sa.Double(), nullable=False),
        sa.Column("r2", sa.Double(), nullable=True),
        sa.Column("max_relative_error", sa.Double(), nullable=True),
        sa.Column("coverage", sa.Double(), nullable=True),
        sa.Column("grade_mean_mae", sa.Double(), nullable=True),
        sa.Column("ridge_mae", sa.Double(), nullable=True),
        sa.Column("gain", sa.Double(), nullable=True),
        sa.Column("gain_low", sa.Double(), nullable=True),
        sa.Column("gain_high", sa.Double(), nullable=True),
        sa.Column("replicate_mae", sa.Double(), nullable=True),
        sa.Column("replicates", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["model.id"], name=op.f("fk_model_metric_model_id")),
        sa.PrimaryKeyConstraint("model_id", "property", "split", name=op.f("pk_model_metric")),
    )
    op.create_table(
        "sample",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("heat_id", sa.Integer(), nullable=True),
        sa.Column("billet_id", sa.Integer(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("retest", sa.Integer(), server_default="0", nullable=False),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("dimension", sa.Double(), nullable=True),
        sa.Column("condition", sa.Text(), nullable=True),
        sa.Column("void", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("tested_at", sa.DateTime(), nullable=True),
        sa.Column("load_id", sa.Integer(), nullable=True),
        sa.Column("content", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["billet_id"], ["billet.id"], name=op.f("fk_sample_billet_id")),
        sa.ForeignKeyConstraint(["heat_id"], ["heat.id"], name=op.f("fk_sample_heat_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sample")),
    )
    op.create_index(op.f("ix_sample_billet_id"), "sample", ["billet_id"], unique=False)
    op.create_index(op.f("ix_sample_content"), "sample", ["content"], unique=False)
    op.create_index(op.f("ix_sample_heat_id"), "sample", ["heat_id"], unique=False)
    op.create_index(op.f("ix_sample_name"), "sample", ["name"], unique=False)
    op.create_table(
        "trial_convergence",
        sa.Column("trial_id", sa.Integer(), nullable=False),
        sa.Column("split", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("rms_error", sa.Double(), nullable=False),
        sa.Column("max_relative_error", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["trial_id"], ["trial.id"], name=op.f("fk_trial_convergence_trial_id")
        ),
        sa.PrimaryKeyConstraint("trial_id", "split", "epoch", name=op.f("pk_trial_convergence")),
    )
    op.create_table(
        "tuned_model",
        sa.Column("trial_id", sa.Integer(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["model.id"], name=op.f("fk_tuned_model_model_id")),
        sa.ForeignKeyConstraint(["trial_id"], ["trial.id"], name=op.f("fk_tuned_model_trial_id")),
        sa.PrimaryKeyConstraint("trial_id", name=op.f("pk_tuned_model")),
    )
    op.create_table(
        "audit_result",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_audit_result_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "subject", name=op.f("pk_audit_result")),
    )
    op.create_table(
        "base_point",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("point", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("sample_id", sa.Integer(), nullable=True),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("text_value", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_base_point_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "point", "parameter", name=op.f("pk_base_point")
        ),
    )
    op.create_table(
        "comparison_result",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("other_model_id", sa.Integer(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("heats", sa.Integer(), nullable=False),
        sa.Column("samples", sa.Integer(), nullable=False),
        sa.Column("mae", sa.Double(), nullable=False),
        sa.Column("other_mae", sa.Double(), nullable=False),
        sa.Column("difference", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("better_model_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"],
            ["analysis_run.id"],
            name=op.f("fk_comparison_result_analysis_run_id"),
        ),
        sa.ForeignKeyConstraint(
            ["other_model_id"], ["model.id"], name=op.f("fk_comparison_result_other_model_id")
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "property", name=op.f("pk_comparison_result")),
    )
    op.create_table(
        "contribution",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=True),
        sa.Column("step", sa.Text(), nullable=True),
        sa.Column("contribution", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_contribution_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "property", "rank", name=op.f("pk_contribution")
        ),
    )
    op.create_table(
        "curve_point",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("point", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("text_value", sa.Text(), nullable=True),
        sa.Column("predicted", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_curve_point_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id",
            "property",
            "parameter",
            "point",
            "position",
            name=op.f("pk_curve_point"),
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "drift_input",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("training_mean", sa.Double(), nullable=False),
        sa.Column("later_mean", sa.Double(), nullable=False),
        sa.Column("shift", sa.Double(), nullable=True),
        sa.Column("out_of_range", sa.Double(), nullable=False),
        sa.Column("moved", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_drift_input_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "parameter", name=op.f("pk_drift_input")),
    )
    op.create_table(
        "drift_result",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("heats", sa.Integer(), nullable=False),
        sa.Column("samples", sa.Integer(), nullable=False),
        sa.Column("bias", sa.Double(), nullable=False),
        sa.Column("mae", sa.Double(), nullable=False),
        sa.Column("expected_mae", sa.Double(), nullable=True),
        sa.Column("coverage", sa.Double(), nullable=True),
        sa.Column("drift", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_drift_result_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "property", "scope", "part", name=op.f("pk_drift_result")
        ),
    )
    op.create_table(
        "explained_gap",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("heat", sa.Text(), nullable=False),
        sa.Column("billet", sa.Text(), nullable=True),
        sa.Column("sample", sa.Text(), nullable=True),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("typical", sa.Double(), nullable=False),
        sa.Column("predicted", sa.Double(), nullable=False),
        sa.Column("measured", sa.Double(), nullable=True),
        sa.Column("minimum", sa.Double(), nullable=True),
        sa.Column("maximum", sa.Double(), nullable=True),
        sa.Column("extrapolation", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_explained_gap_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "property", name=op.f("pk_explained_gap")),
    )
    op.create_table(
        "influence",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("first_order", sa.Double(), nullable=True),
        sa.Column("direction", sa.Text(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("partners", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_influence_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "property", "parameter", name=op.f("pk_influence")
        ),
    )
    op.create_table(
        "predicted_row",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("source_row", sa.Integer(), nullable=True),
        sa.Column("heat", sa.Text(), nullable=True),
        sa.Column("billet", sa.Text(), nullable=True),
        sa.Column("sample", sa.Text(), nullable=True),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("inputs", sa.Text(), nullable=False),
        sa.Column("chance", sa.Double(), nullable=True),
        sa.Column("extrapolation", sa.Boolean(), nullable=False),
        sa.Column("extrapolated", sa.Text(), nullable=True),
        sa.Column("filled", sa.Text(), nullable=True),
        sa.Column("off_spec", sa.Text(), nullable=True),
        sa.Column("trained_on", sa.Boolean(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_predicted_row_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "position", name=op.f("pk_predicted_row")),
    )
    op.create_index(op.f("ix_predicted_row_heat"), "predicted_row", ["heat"], unique=False)
    op.create_table(
        "prediction",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("predicted", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=True),
        sa.Column("high", sa.Double(), nullable=True),
        sa.Column("minimum", sa.Double(), nullable=True),
        sa.Column("maximum", sa.Double(), nullable=True),
        sa.Column("chance", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_prediction_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "position", "property", name=op.f("pk_prediction")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "proposal",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=True),
        sa.Column("saving", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_proposal_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "position", name=op.f("pk_proposal")),
    )
    op.create_table(
        "proposed_value",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("start_value", sa.Double(), nullable=False),
        sa.Column("price", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_proposed_value_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "position", "parameter", name=op.f("pk_proposed_value")
        ),
    )
    op.create_table(
        "similar_heat",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("heat", sa.Text(), nullable=True),
        sa.Column("billet", sa.Text(), nullable=True),
        sa.Column("sample", sa.Text(), nullable=True),
        sa.Column("sample_id", sa.Integer(), nullable=False),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("distance", sa.Double(), nullable=False),
        sa.Column("measured", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_similar_heat_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint(
            "analysis_run_id", "rank", "property", name=op.f("pk_similar_heat")
        ),
    )
