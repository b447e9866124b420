"""How influences read in the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import platctl
from platctl_cli import output
from platctl_cli.output import Format
from platctl_cli.views.model_views import heading

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]

_BAR = 16
_ROOM_FOR_BARS = 150
_SLOPE = "slope"
# For each method: what its value is, and the title of its top three.
_ROOM_FOR_SLOPE_INTERVALS = 110
_WORDS = {
    "swing": ("swing", "The three largest swings"),
    "sobol": ("total index", "The three largest shares of the variance (total Sobol indices)"),
    "observed": ("added error", "The three largest losses of accuracy when shuffled"),
    "failures": ("failure points", "The three largest changes in the chance of failing"),
}


def print_ranking(ranking: "pl.DataFrame", simulated: bool) -> None:
    """A table for each property, and then the top three. Inputs with no effect share a line."""
    method, ranking = ranking["method"][0], _as_tried(ranking)
    if method == "failures":
        ranking = ranking.with_columns(100 * ranking[name] for name in ("value", "low", "high"))
    output.say()
    output.legend((_WORDS[method][0], method), *_first_order(method), *_slope_term(ranking))
    output.legend(*_terms(ranking.filter(ranking["verdict"] != "no_evidence").to_dicts()))
    measure = _WORDS[method][0] + (" (90% interval)" if ranking["low"].count() else "")
    for header, rows in _by_property(ranking).items():
        output.say()
        output.say(heading(header, simulated), "bold")
        if method == "failures":  # they open with how many tests failed
            print_notes(ranking.filter(property=rows[0]["property"]))
        shown = [row for row in rows if row["verdict"] != "no_evidence"]
        if cells := [_ranked(row, measure, rows[0]["value"]) for row in shown]:
            names, values = list(cells[0]), [list(row.values()) for row in cells]
            output.rows(names, values, keys=2, together=names.index("verdict") + 1)
        paired = [f"{row['parameter']} with {row['partners']}" for row in shown if row["partners"]]
        if paired and output.is_narrower_than(_ROOM_FOR_BARS):
            output.say(f"Moving together: {'; '.join(paired)}.")
        if silent := [row["parameter"] for row in rows if row["verdict"] == "no_evidence"]:
            output.say(f"no_evidence ({platctl.TERMS['no_evidence']}): {', '.join(silent)}", "dim")
    print_top_three(ranking, simulated, with_legend=False)


def _as_tried(ranking: "pl.DataFrame") -> "pl.DataFrame":
    """Where a plant trial decided, its verdict stands in place of the records'."""
    tried = ranking["trial_verdict"]
    is_decided = tried.is_in(["confirmed", "refuted"]).fill_null(False)
    return ranking.with_columns(verdict=tried.zip_with(is_decided, ranking["verdict"]))


def _ranked(row: Row, measure: str, largest: float | None) -> Row:
    """A narrow terminal does without the bar, lets a slope's sign tell the direction, and names
    the partners below the table."""
    cells = {name: row[name] for name in ("rank", "parameter", "step")} | {measure: _figure(row)}
    more = {head: row[name] and round(row[name], 4) for head, name in _first_order(row["method"])}
    if output.is_narrower_than(_ROOM_FOR_BARS):
        cells["parameter"] += f" ({cells.pop('step')})"
        way = "slope or direction" if row["method"] == "swing" else "direction"
        slope = _slope(row, bounded=not output.is_narrower_than(_ROOM_FOR_SLOPE_INTERVALS))
        return cells | {"verdict": row["verdict"], way: slope or row["direction"]} | more
    more |= {_SLOPE: _slope(row)} if row["method"] == "swing" else {}
    more[""] = _bar(row["value"], largest)
    return cells | more | {"direction": row["direction"], "verdict": _verdict(row)}


def _first_order(method: str) -> list[tuple[str, str]]:
    return [("first order", "first_order")] * (method == "sobol")


def _slope_term(ranking: "pl.DataFrame") -> list[str]:
    return [_SLOPE] * bool(ranking[_SLOPE].count())


def _slope(row: Row, *, bounded: bool = True) -> str:
    if row["slope"] is None or row["verdict"] == "no_evidence":
        return ""
    size = output.number(row["slope"], 3)
    if bounded and row["slope_low"] is not None:
        size = output.interval(row["slope"], row["slope_low"], row["slope_high"])
    return f"{'+' * (row['slope'] > 0)}{size} {platctl.per_step(row)}"


def _terms(rows: list[Row]) -> list[str]:
    return [row[name] for name in ("verdict", "direction") for row in rows]


def print_top_three(ranking: "pl.DataFrame", simulated: bool, *, with_legend: bool = True) -> None:
    """The paper's Table 4, and under it the leading parameter that is no element."""
    ranking = _as_tried(ranking)
    leading, properties, process = platctl.leading_influences(ranking), {}, {}
    for header, rows in _by_property(ranking).items():
        own = leading.filter(property=rows[0]["property"])
        properties[header] = own.filter("top_three").to_dicts()
        process[header] = next(own.filter("leading_process").iter_rows(named=True), None)
    table: list[tuple[str, ...]] = []
    for place in range(3):
        cells = [_cell(rows[place : place + 1]) for rows in properties.values()]
        lines = zip((str(place + 1), "", ""), *cells, strict=True)
        table += [line for at, line in enumerate(lines) if at < 2 or any(line)]
    method = ranking["method"][0]
    output.say()
    output.rows(["", *properties], table, title=heading(_WORDS[method][1], simulated), keys=1)
    if with_legend:
        terms = *_slope_term(leading), *_terms(leading.to_dicts())
        output.legend((_WORDS[method][0], method), *terms)
    leaders = [row for rows in properties.values() for row in rows]
    tangled = [f"{r['parameter']} is {_verdict(r)}." for r in leaders if _is_inseparable(r)]
    for line in dict.fromkeys(tangled):
        output.say(line)
    output.say()
    output.say("The leading process parameter", "bold")
    width = max(map(len, properties))
    for header, row in process.items():
        entry = f"{row['parameter']} {_figure(row)}, {_reading(row, _verdict(row))}" if row else "-"
        slope = f"; slope {_slope(row)}" if row and _slope(row) else ""
        output.say(f"  {header:{width}}  {entry}{slope}")
    output.say()
    if method != "failures":
        print_notes(ranking)
    output.say("Influence is association in this plant's data, not proof of cause.", "dim")


def print_notes(ranking: "pl.DataFrame", form: Format = Format.TABLE) -> None:
    for note in ranking["note"].drop_nulls().unique(maintain_order=True):
        output.relay(note, "yellow", form=form)


def note_figure(path: Path, warnings: list[str]) -> None:
    output.note(f"Wrote the figure to {path}.")
    for warning in warnings:
        output.warn(warning)


def _by_property(ranking: "pl.DataFrame") -> dict[str, list[Row]]:
    """Each property's rows, under its name and the unit of their values."""
    parts = {}
    for (name,), part in ranking.partition_by("property", as_dict=True).items():
        unit = {"sobol": None, "failures": "% failing"}.get(part["method"][0], part["unit"][0])
        parts[str(name) if unit in (None, name) else f"{name} ({unit})"] = part.to_dicts()
    return parts


def _cell(rows: list[Row]) -> tuple[str, str, str]:
    """The three lines of a place in Table 4, which may be empty."""
    if not rows:
        return "-", "", ""
    (row,) = rows
    leader = f"{row['parameter']} {output.number(row['value'], 3)}"
    return leader, _reading(row, row["verdict"]), _slope(row, bounded=False)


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
