"""How influences read in the terminal."""

from typing import TYPE_CHECKING

from platctl_cli import output
from platctl_cli.model_views import heading

if TYPE_CHECKING:
    import polars as pl


def print_top_three(ranking: "pl.DataFrame", simulated: bool) -> None:
    """The paper's Table 4, and under it the leading parameter that is no element."""
    properties = ranking.partition_by("property", as_dict=True)

    def entry(rows: "pl.DataFrame", place: int) -> str:
        rows = rows.filter(rows["value"] > 0)
        if place >= len(rows):
            return "-"
        return f"{rows['parameter'][place]} {output.number(rows['value'][place], 3)}"

    headers = [
        f"{name} ({unit})" if (unit := part["unit"][0]) not in (None, name) else name
        for (name,), part in properties.items()
    ]
    table = [[str(at + 1), *(entry(part, at) for part in properties.values())] for at in range(3)]
    output.say()
    output.rows(["", *headers], table, title=heading("The three largest swings", simulated))
    output.say()
    output.say("The leading process parameter", "bold")
    width = max(map(len, headers))
    for header, part in zip(headers, properties.values(), strict=True):
        output.say(f"  {header:{width}}  {entry(part.filter(part['step'] != 'composition'), 0)}")
