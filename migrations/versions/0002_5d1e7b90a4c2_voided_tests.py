"""The view `plant_values` gains `void`, `grade`, `cast_at` and `tested_at`."""

revision = "5d1e7b90a4c2"
down_revision = "ac361245c1f3"


def upgrade() -> None:
    """No table changes: every migration ends by writing the views of `sql/views`."""
