"""Adopted proposals are stored, with what came of them."""

revision = "a96e40c8b153"
down_revision = "38f5d1a7e2cb"


def upgrade() -> None:
    pass
