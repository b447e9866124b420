"""The table of what differs between the setting and the pin, or else the start."""

from typing import Any

import polars as pl

import platctl
from platctl_web.pages.profiler.view import View
from platctl_web.shell import figures, wording
from platctl_web.shell.tables import Column, Row, Table

_SCHEMA = pl.Schema(
    {"what": str, "kind": str, "unit": str, "before": float, "now": float, "difference": float}
    | {"before_text": str, "now_text": str}
)


def differences(view: View) -> Table:
    profile = view.profile
    before, now = profile.at(view.pin), profile.at(view.changes)
    rows = []
    for name in {**view.changes, **(view.pin or {})}:
        old, new = (None if name in s.unknown else s.inputs[name] for s in (before, now))
        if old != new:
            rows.append(_row(name, "parameter", profile.input(name).unit, old, new))
    if rows:
        rows += _outcomes(profile, before, now)
    title = "the start" if view.pin is None else "the pinned setting"
    return Table(
        "differences",
        f"What differs from {title}",
        pl.DataFrame(rows, _SCHEMA),
        [
            Column("what"),
            Column("unit", show=lambda row: row["unit"] or ""),
            Column(
                "before",
                "Start" if view.pin is None else "Pinned",
                show=lambda row: _shown(row, "before"),
            ),
            Column("now", show=lambda row: _shown(row, "now")),
            Column("difference", show=_difference),
        ],
        "Nothing differs yet. Drag in a column, or type a value above it.",
        page_size=60,
    )


def _outcomes(profile: platctl.Profile, *both: platctl.ProfileSetting) -> list[dict[str, Any]]:
    rows = [
        _row(
            each.output.name, "prediction", each.output.unit, *(s.found.value[0, at] for s in both)
        )
        for at, each in enumerate(profile.properties)
    ]
    if profile.limits:
        rows.append(_row("Pass chance", "chance", None, *(s.found.chance[0] for s in both)))
    if any(setting.cost is not None for setting in both):
        rows.append(_row("Alloy cost", "cost", "per tonne", *(setting.cost for setting in both)))
    for what, texts in (
        ("Outside the data", [setting.extrapolated for setting in both]),
        ("Limits for", [setting.band or None for setting in both]),
        ("Off specification", [setting.off_spec for setting in both]),
    ):
        rows += [_row(what, "caution", None, *texts)] * any(texts)
    return rows


def _row(what: str, kind: str, unit: str | None, *pair: float | str | None) -> dict[str, Any]:
    row: dict[str, Any] = {"what": what, "kind": kind, "unit": unit}
    for key, value in zip(("before", "now"), pair, strict=True):
        row[f"{key}_text" if isinstance(value, str) else key] = value
    if None not in (row.get("before"), row.get("now")):
        row["difference"] = row["now"] - row["before"]
    return row


def _shown(row: Row, key: str) -> str:
    if row["kind"] == "chance":
        return figures.chance(row[key])
    if row["kind"] == "parameter" and row[key] is None:
        return str(row[f"{key}_text"] or "not known")
    if row["kind"] == "caution":
        return wording.inequalities(row[f"{key}_text"] or "no")
    return str(row[f"{key}_text"] or figures.number(row[key]))


def _difference(row: Row) -> str:
    if row["kind"] == "chance" and row["difference"] is not None:
        return f"{figures.signed(round(100 * row['difference'], 1))} points"
    if row["kind"] == "parameter" or row["difference"] is None:
        return figures.signed(row["difference"], 4)
    decimals = len(figures.number(row["before"]).partition(".")[2])
    return figures.signed(round(row["difference"], decimals), 4)
