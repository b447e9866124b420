"""A source's list keeps the age and the fate of each row, and `tally` the checksums of heats."""

import sqlalchemy as sa
from alembic import op

revision = "c7a0e4f35b18"
down_revision = "b83f0c6d21e7"

_SECONDS = {
    "sqlite": "CAST(strftime('%s', substr(o.{0}, 1, 19)) AS INTEGER)",
    "postgresql": "floor(extract(epoch FROM o.{0}))",
}


def upgrade() -> None:
    for name, kind in (
        ("first_time", sa.BigInteger()),
        ("last_time", sa.BigInteger()),
        ("first_cursor", sa.Double()),
        ("last_cursor", sa.Double()),
        ("arrival", sa.BigInteger()),
        ("cast_time", sa.BigInteger()),
        ("row_count", sa.Integer()),
        ("left_out", sa.Integer()),
        ("fingerprint", sa.BigInteger()),
        ("fate", sa.Text()),
        ("judged_by", sa.Integer()),
    ):
        op.add_column("listed", sa.Column(name, kind, nullable=True))
    op.create_table(
        "tally",
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("family", sa.Text(), nullable=False),
        sa.Column("checksum", sa.BigInteger(), nullable=False),
        sa.Column("row_count", sa.Integer(), nullable=False),
        sa.Column("last_cursor", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("origin", "family", name=op.f("pk_tally")),
        sqlite_with_rowid=False,
    )
    # Rows that a source has lost already will not be read again, so their times come from here.
    # Detail 5 is the time, and counts where the listing source gave it.
    for level, column in (("heat", "cast_at"), ("sample", "tested_at")):
        seconds = _SECONDS[op.get_bind().dialect.name].format(column)
        op.execute(
            f"""
            UPDATE listed SET first_time = (
                SELECT {seconds} FROM {level} o
                JOIN detail d ON d.level = '{level}' AND d.owner_id = o.id AND d.detail_id = 5
                JOIN load giving ON giving.id = d.load_id
                JOIN load listing ON listing.origin = giving.origin
                WHERE o.id = listed.owner_id AND listing.id = listed.load_id
            )
            WHERE level = '{level}' AND load_id IN (SELECT id FROM load WHERE digest IS NULL)
            """
        )
    op.execute("UPDATE listed SET last_time = first_time WHERE first_time IS NOT NULL")
