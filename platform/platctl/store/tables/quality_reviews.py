"""The weekly quality reviews, and their findings."""

from sqlalchemy import Boolean, Column, Date, Double, Integer, Text

from platctl.store.tables.columns import answer_table

review_summary = answer_table(
    "review_summary",
    Column("since", Date),
    Column("until", Date),
    Column("headline", Text, nullable=False),
    Column("is_quiet", Boolean, nullable=False),
)

# The first five are those that the review opens with.
review_finding = answer_table(
    "review_finding",
    Column("rank", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("is_change", Boolean, nullable=False),
    Column("grade", Text),
    Column("name", Text, nullable=False),
    Column("others", Text),
    Column("finding", Text, nullable=False),
    Column("details", Text, nullable=False),
    Column("next_step", Text, nullable=False),
    Column("stake", Double, nullable=False),
    Column("size", Double),
    Column("unit", Text),
    Column("heats", Integer),
    Column("first_day", Date),
    Column("last_day", Date),
    Column("p_value", Double),
)
