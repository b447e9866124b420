"""Ladle trims are stored."""

revision = "71e8a3c05d96"
down_revision = "b4f19d2c7e60"


def upgrade() -> None:
    pass
