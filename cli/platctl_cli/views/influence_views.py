"""How influences read in the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from platctl_cli import output
from platctl_cli.output import Format
from platctl_cli.views.model_views import heading

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]

_BAR = 16
# For each method: what its value is, and the title of its top three.
_WORDS = {
    "swing": ("swing", "The three largest swings"),
    "sobol": ("total index", "The three largest total Sobol indices"),
    "observed": ("added error", "The three largest losses of accuracy when shuffled"),
}


def print_ranking(ranking: "pl.DataFrame", simulated: bool) -> None:
    """A table with bars for each property. Inputs that show no effect share a line below it."""
    method = ranking["method"][0]
    measure = _WORDS[method][0] + (" (90% interval)" if ranking["low"].count() else "")
    first_order = ["first order"] if method == "sobol" else []
    columns = ["rank", "parameter", "step", measure, *first_order, "", "direction", "verdict"]
    for header, rows in _by_property(ranking).items():
        output.say()
        output.say(heading(header, simulated), "bold")
        table = [
            [
                *(row["rank"], row["parameter"], row["step"], _figure(row)),
                *(row["first_order"] and round(row["first_order"], 4) for _ in first_order),
                *(_bar(row["value"], rows[0]["value"]), row["direction"], _verdict(row)),
            ]
            for row in rows
            if row["verdict"] != "no_evidence"
        ]
        if table:
            output.rows(columns, table)
        if silent := [row["parameter"] for row in rows if row["verdict"] == "no_evidence"]:
            output.say(f"no_evidence (these data show no effect): {', '.join(silent)}", "dim")


def print_top_three(ranking: "pl.DataFrame", simulated: bool) -> None:
    """The paper's Table 4, and under it the leading parameter that is no element."""
    from platctl.api.influence import leading_influences

    leading, properties, process = leading_influences(ranking), {}, {}
    for header, rows in _by_property(ranking).items():
        own = leading.filter(property=rows[0]["property"])
        properties[header] = own.filter("top_three").to_dicts()
        process[header] = next(own.filter("leading_process").iter_rows(named=True), None)
    table: list[tuple[str, ...]] = []
    for place in range(3):
        cells = [_cell(rows[place : place + 1]) for rows in properties.values()]
        table += zip((str(place + 1), ""), *cells, strict=True)
    title = heading(_WORDS[ranking["method"][0]][1], simulated)
    output.say()
    output.rows(["", *properties], table, title=title)
    leaders = [row for rows in properties.values() for row in rows]
    tangled = [f"{r['parameter']} is {_verdict(r)}." for r in leaders if _is_inseparable(r)]
    for line in dict.fromkeys(tangled):
        output.say(line)
    output.say()
    output.say("The leading process parameter", "bold")
    width = max(map(len, properties))
    for header, row in process.items():
        entry = f"{row['parameter']} {_figure(row)}, {_reading(row, _verdict(row))}" if row else "-"
        output.say(f"  {header:{width}}  {entry}")
    output.say()
    print_notes(ranking)
    output.say("Influence is association in this plant's data, not proof of cause.", "dim")


def print_notes(ranking: "pl.DataFrame", form: Format = Format.TABLE) -> None:
    for note in ranking["note"].drop_nulls().unique(maintain_order=True):
        output.say(note, "yellow", form=form)


def note_figure(path: Path, warnings: list[str]) -> None:
    output.note(f"Wrote the figure to {path}.")
    for warning in warnings:
        output.warn(warning)


def _by_property(ranking: "pl.DataFrame") -> dict[str, list[Row]]:
    """Each property's rows, under its name and the unit of their values."""
    parts = {}
    for (name,), part in ranking.partition_by("property", as_dict=True).items():
        unit = None if part["method"][0] == "sobol" else part["unit"][0]
        parts[str(name) if unit in (None, name) else f"{name} ({unit})"] = part.to_dicts()
    return parts


def _cell(rows: list[Row]) -> tuple[str, str]:
    """The two lines of a place in Table 4, which may be empty."""
    if not rows:
        return "-", ""
    (row,) = rows
    return f"{row['parameter']} {output.number(row['value'], 3)}", _reading(row, row["verdict"])


def _reading(row: Row, verdict: str) -> str:
    return verdict if row["direction"] == "none" else f"{row['direction']}, {verdict}"


def _figure(row: Row) -> str:
    if row["value"] is None:
        return "undefined"
    text = output.interval(row["value"], row["low"], row["high"])
    return f"{text} (unbounded)" if row["high"] is None and row["low"] is not None else text


def _is_inseparable(row: Row) -> bool:
    return bool(row["verdict"] == "inseparable")


def _verdict(row: Row) -> str:
    if _is_inseparable(row):
        return f"inseparable from {row['partners']}"
    return f"{row['verdict']}; moves with {row['partners']}" if row["partners"] else row["verdict"]


def _bar(value: float | None, largest: float | None) -> str:
    halves = round(2 * _BAR * value / largest) if value and largest else 0
    return "█" * (halves // 2) + "▌" * (halves % 2)
