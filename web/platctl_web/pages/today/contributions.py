"""One property's explanation as a picture of bars."""

from dataclasses import dataclass

import polars as pl

import platctl
from platctl_web.pages.today.strips import Scale
from platctl_web.shell import figures, marks
from platctl_web.shell.addresses import address
from platctl_web.shell.tables import Column, Row, Table

_PARAMETERS_SHOWN = 8
_KINDS = {
    "grade": ("Offset of the grade", "offset"),
    "level": ("Level of the plant", "level"),
    "unrecorded": ("Inputs not recorded", "filled"),
    "unexplained": ("Unexplained", "unexplained"),
}


@dataclass(frozen=True)
class Picture:
    """`gap` is any of the property's rows, which all hold its typical, predicted and measured."""

    found: platctl.Explanation
    gap: Row
    bars: list[Row]
    scale: Scale
    decimals: int
    total: float
    by_step: list[tuple[str, float]]
    units: dict[str, str | None]
    is_excluded: bool
    table: Table

    def signed(self, value: float) -> str:
        """All to the same decimal, so that they can be seen to add up."""
        return f"{value:+z.{self.decimals}f}".replace("-", "−")


def picture(found: platctl.Explanation, ranking: pl.DataFrame, sheet: platctl.HeatSheet) -> Picture:
    """Of the first property, which fails worst."""
    name, keys = found.rows["property"][0], ["property", "parameter"]
    evidence = ranking.select(*keys, "verdict", "partners")
    rows = found.rows.filter(property=name).join(evidence, keys, "left", maintain_order="left")
    parameters = rows.filter(kind="parameter")
    bars: list[Row] = [_bar(row) for row in parameters.head(_PARAMETERS_SHOWN).to_dicts()]
    if len(rest := parameters["contribution"].slice(_PARAMETERS_SHOWN)):
        label = platctl.counted(len(rest), "other parameter")
        total = {"kind": "rest", "label": label, "hint": "", "contribution": float(rest.sum())}
        bars.append(dict.fromkeys(rows.columns) | total)
    others = rows.remove(kind="parameter").remove(kind="grade", contribution=0)
    bars += map(_bar, others.to_dicts())
    ends = [bar[key] for bar in bars for key in ("contribution", "low", "high")]
    largest = max(map(abs, rows["contribution"]))
    steps = parameters.select("step", "step_contribution").unique("step").rows()
    own = sheet.results.filter(pl.col("sample_id").eq_missing(found.sample_id))
    return Picture(
        found,
        rows.row(0, named=True),
        bars,
        Scale.around([0.0, *ends]),
        max(0, 2 - int(f"{largest:e}".partition("e")[2])),
        float(rows["contribution"].sum()),
        sorted(steps, key=lambda step: (-abs(step[1]), step[0])),
        dict(row for step in sheet.route for row in step.values["parameter", "unit"].rows()),
        not own.filter(property=name, verdict="excluded").is_empty(),
        Table("contributions", f"Contributions to {name}", rows, _columns(rows["unit"][0])),
    )


def link_of(row: Row) -> str | None:
    about = {"model": row["model_id"], "property": row["property"], "parameter": row["parameter"]}
    return address("/influence", **about) if row["parameter"] else None


def _bar(row: Row) -> Row:
    label, term = _KINDS.get(row["kind"], (row["parameter"], ""))
    return {
        **row,
        "label": label,
        "hint": platctl.TERMS.get(term, label),
        "link": link_of(row),
        "own": _value(row),
        "usual": _value(row, "typical_"),
    }


def _value(row: Row, prefix: str = "") -> str:
    return str(row[f"{prefix}text_value"] or figures.number(row[f"{prefix}value"]))


def _columns(unit: str | None) -> list[Column]:
    def step(row: Row) -> str:
        return marks.step(row["step"]) if row["step"] else figures.BLANK

    def evidence(row: Row) -> str:
        return marks.evidence(row["verdict"]) if row["verdict"] else figures.BLANK

    return [
        Column("parameter", show=lambda row: _bar(row)["label"], link=link_of),
        Column("step", "Process step", show=step),
        Column("value", show=_value),
        Column("typical_value", "Typical", show=lambda row: _value(row, "typical_")),
        Column("contribution", unit=unit, show=lambda row: figures.signed(row["contribution"])),
        Column("low", "90% interval", unit, lambda row: figures.span(row["low"], row["high"])),
        Column("verdict", "Its influence", show=evidence),
    ]
