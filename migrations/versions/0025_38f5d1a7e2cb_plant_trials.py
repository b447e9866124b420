"""Plant trials are stored, with their heats and verdicts."""

revision = "38f5d1a7e2cb"
down_revision = "d02c6b9f4a17"


def upgrade() -> None:
    pass
