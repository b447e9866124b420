"""A capability table for people."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import platctl
from platctl_cli import output
from platctl_cli.views.model_views import heading

Row = Mapping[str, Any]
_MOST_ROWS = 25  # with limits, and as many without


def print_capability(found: "platctl.Capability") -> None:
    rows, count = found.rows.to_dicts(), found.rows["failed"].count()
    limited, others = rows[:count][:_MOST_ROWS], rows[count:][:_MOST_ROWS]
    notes = list(dict.fromkeys(row["note"] for row in limited + others if row["note"]))

    def show(title: str, shown: Sequence[Row], cells: Callable[[Row], dict[str, object]]) -> None:
        lines = [
            {"grade": row["grade"], "condition": row["condition"], "property": row["property"]}
            | {"band": row["band"], **cells(row)}
            | {"note": notes.index(row["note"]) + 1 if row["note"] else None}
            for row in shown
        ]
        names = [name for name in lines[0] if any(line[name] is not None for line in lines)]
        keys = sum(name in names for name in ("grade", "condition", "property", "band"))
        values = ([line[name] for name in names] for line in lines)
        output.say()
        output.rows(names, values, title=heading(title, found.simulated), keys=keys)

    if limited:
        show("Against the limits", limited, _against_limits)
        verdicts = dict.fromkeys(row["verdict"] for row in limited)
        terms = {"ppk": "Ppk", "cpk": "Cpk", "expected_failures": "expected"}
        output.legend(*((shown, name) for name, shown in terms.items() if found.rows[name].count()))
        output.legend(*((verdict.replace("_", " "), verdict) for verdict in verdicts))
    tested = [row for row in limited if row["kind"] == "property"]
    show("How the results are spread", (tested or limited) + others, _spread)
    output.legend("characteristic")
    output.say()
    for number, note in enumerate(notes, 1):
        output.say(f"Note {number}: {note}")
    if (shown := len(limited) + len(others)) < len(rows):
        output.say(
            f"These are {shown} of {len(rows):,} rows. Choose others with --grade or --property,"
            " or get all with --format csv."
        )


def _against_limits(row: Row) -> dict[str, object]:
    is_judged = row["ppk"] is not None
    return {
        "limits": platctl.limit_range(row["minimum"], row["maximum"]),
        "Ppk (90%)": "{ppk:.2f} ({ppk_low:.2f} to {ppk_high:.2f})".format_map(row)
        if is_judged
        else None,
        "Cpk": None if row["cpk"] is None else f"{row['cpk']:.2f}",
        "failed": f"{row['failed']}/{row['samples']}",
        "expected": round(row["expected_failures"], 1) if is_judged else None,
        "verdict": row["verdict"].replace("_", " "),
    }


def _spread(row: Row) -> dict[str, object]:
    side = "≤ " if row["characteristic_side"] == "upper" else "≥ "
    return {
        **{name: row[name] for name in ("unit", "heats", "mean")},
        "sd": row["sd"] and float(f"{row['sd']:.3g}"),
        **{name: row[name] for name in ("lowest", "highest")},
        "characteristic": row["characteristic"] and side + output.number(row["characteristic"]),
    }
