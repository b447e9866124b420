"""Operating windows are stored."""

revision = "d02c6b9f4a17"
down_revision = "71e8a3c05d96"


def upgrade() -> None:
    pass
