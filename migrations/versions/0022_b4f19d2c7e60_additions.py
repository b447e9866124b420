"""The specifications hold the additions that a ladle can be trimmed with."""

revision = "b4f19d2c7e60"
down_revision = "e7c3a15f82d4"


def upgrade() -> None:
    pass
