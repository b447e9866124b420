"""A promotion or rollback names the model that it replaced, and a drift check its dead sensors."""

import sqlalchemy as sa
from alembic import op

revision = "b83f0c6d21e7"
down_revision = "5d1e7b90a4c2"

# Each event that is stored before this revision replaced the production model of its dimension,
# whatever that model's condition and grade.
_NAME_THE_REPLACED = """
UPDATE model_event SET replaced_model_id = (
    SELECT earlier.model_id
    FROM model_event earlier
    JOIN model old_model ON old_model.id = earlier.model_id
    JOIN dataset old_data ON old_data.id = old_model.dataset_id
    JOIN model new_model ON new_model.id = model_event.model_id
    JOIN dataset new_data ON new_data.id = new_model.dataset_id
    WHERE earlier.id < model_event.id AND earlier.event <> 'registered'
      AND coalesce(old_data.dimension, 0) = coalesce(new_data.dimension, 0)
    ORDER BY earlier.id DESC
    LIMIT 1
)
WHERE event <> 'registered'
"""


def upgrade() -> None:
    with op.batch_alter_table("model_event") as batch:
        batch.add_column(sa.Column("replaced_model_id", sa.Integer(), nullable=True))
        batch.create_foreign_key(
            op.f("fk_model_event_replaced_model_id"), "model", ["replaced_model_id"], ["id"]
        )
    op.execute(_NAME_THE_REPLACED)
    op.create_table(
        "dead_sensor",
        sa.Column("analysis_run_id", sa.Integer(), nullable=False),
        sa.Column("parameter", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("fault", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("heats", sa.Integer(), nullable=False),
        sa.Column("samples", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["analysis_run_id"], ["analysis_run.id"], name=op.f("fk_dead_sensor_analysis_run_id")
        ),
        sa.PrimaryKeyConstraint("analysis_run_id", "parameter", name=op.f("pk_dead_sensor")),
    )
