"""Join the two revisions numbered 0003, which touch different tables."""

revision = "c7a0e4f35b18"
down_revision = ("b83f0c6d21e7", "9b42c6f1d7e3")


def upgrade() -> None:
    """Nothing changes."""
