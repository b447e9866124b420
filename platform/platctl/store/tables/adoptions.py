"""A proposal's way through the plant: its page to sign, its adoption, and what came of it."""

from sqlalchemy import Column, Date, Double, ForeignKey, Integer, Text

from platctl.store.tables.columns import answer_table, dated_table, reference

# What stood on the page. Each text holds its sentences, one to a line.
proposal_page = answer_table(
    "proposal_page",
    Column("proposal_run_id", Integer, ForeignKey("analysis_run.id"), primary_key=True),
    Column("rank", Integer, nullable=False),
    Column("tonnage", Double),
    Column("yearly_saving", Double),
    *(Column(name, Text) for name in ("change", "money", "risk", "evidence", "unknowns", "trial")),
)

# The newest row of each period of a search holds. One that ends before it begins was withdrawn.
adoption = dated_table(
    "adoption",
    Column("proposal_run_id", Integer, ForeignKey("analysis_run.id"), nullable=False),
    Column("period", Integer, nullable=False),
    Column("rank", Integer, nullable=False),
    Column("since", Date, nullable=False),
    Column("until", Date),
    Column("tonnage", Double),
    Column("author", Text, nullable=False),
    Column("reason", Text),
)

# A review stores one for each adoption that it reports.
adoption_check = answer_table(
    "adoption_check",
    reference("adoption", primary_key=True),
    Column("until", Date),
    Column("headline", Text, nullable=False),
)

adoption_figure = answer_table(
    "adoption_figure",
    reference("adoption", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("figure", Text, nullable=False),
    Column("name", Text),
    Column("unit", Text),
    *(Column(name, Double) for name in ("before", "promised", "actual", "low", "high")),
    Column("heats", Integer, nullable=False),
    Column("verdict", Text),
)
