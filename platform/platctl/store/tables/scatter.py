"""Where a property's scatter comes from. A share is a fraction of the variance."""

from sqlalchemy import Column, Double, Text

from platctl.store.tables.columns import answer_table

variance_source = answer_table(
    "variance_source",
    Column("property", Text, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("sd", Double, nullable=False),
    *(Column(name, Double) for name in ("share", "sd_low", "sd_high", "share_within_grade")),
    Column("unit", Text),
)

variance_step = answer_table(
    "variance_step",
    Column("property", Text, primary_key=True),
    Column("step", Text, primary_key=True),
    Column("share", Double, nullable=False),
)

variance_input = answer_table(
    "variance_input",
    Column("property", Text, primary_key=True),
    Column("parameter", Text, primary_key=True),
    Column("step", Text, nullable=False),
    Column("share", Double, nullable=False),
    # The input's own standard deviation. The other figures are the property's.
    Column("scatter", Double),
    Column("parameter_unit", Text),
    *(Column(n, Double) for n in ("sd", "halved_sd", "failure_chance", "halved_failure_chance")),
    Column("verdict", Text),
    Column("partners", Text),
)
