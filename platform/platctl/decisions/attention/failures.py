"""Which recent heats failed their grade's limits."""

import polars as pl

from platctl.decisions.attention.check import Check, Remark, recent
from platctl.decisions.heats.composition import with_faults
from platctl.decisions.heats.heat_list import heat_list
from platctl.errors import listing
from platctl.plant.text import counted
from platctl.store.connection import Connection
from platctl.store.plant.specs import read_specs

SET_LIMITS = "Enter the grades' limits under `platctl.load_specs()`."
NO_GRADES = "Limits belong to a grade, so load the data with its grade column."


def failures(connection: Connection, span: int) -> Check:
    listed = heat_list(connection)
    (rows, period), noun = recent(listed, span), listed.noun
    tested = rows.filter(pl.col("tests") > 0)
    if tested.is_empty():
        lack = Remark(
            "unchecked", "There is no lab result yet.", "Load some under `platctl.list_loads()`."
        )
        return Check([lack], period=period)
    failed, unsettled = (tested.filter(verdict=kind) for kind in ("failed", "incomplete"))
    unlimited, findings = tested.filter(verdict="no_limits"), []
    judged = len(tested) - len(unlimited)
    if len(failed):
        causes = failed["failed"].explode().value_counts().sort("count", "failed", descending=True)
        heat, sample_id = failed.select("name", "sample_id").row(0)
        findings.append(
            Remark(
                "alarm",
                f"{len(failed):,} of {counted(judged, f'recently tested {noun}')} failed:"
                f" {listing(f'{count:,} on {name}' for name, count in causes.rows())}.",
                "See why, starting with the newest.",
                heat if sample_id is None else None,
                sample_id,
            )
        )
    elif judged > len(unsettled):
        passed = counted(judged - len(unsettled), f"recently tested {noun}")
        findings.append(Remark("clear", f"{passed} passed, and none failed."))
    faults = with_faults(connection, read_specs(connection), tested)
    findings += _off_spec(faults, noun) + _unplaced(faults, noun)
    if len(waiting := unsettled.filter(pl.any_horizontal(pl.col("open", "lacking").is_not_null()))):
        names = pl.concat([waiting["open"], waiting["lacking"]]).explode().drop_nulls()
        text = (
            f"For {counted(len(waiting), noun)}, no result settles the limit on"
            f" {listing(names.unique().sort())}."
        )
        findings.append(Remark("unchecked", text, "Load those results when the lab has them."))
    if len(unlimited):
        findings.append(_without_limits(unlimited, noun))
    return Check(findings, failed.drop("latest"), period=period)


def _off_spec(tested: pl.DataFrame, noun: str) -> list[Remark]:
    """Such a heat is at risk before the lab, and passing the lab does not mend it."""
    if (rows := tested.drop_nulls("fault")).is_empty():
        return []
    heat, sample_id, name, fault = rows.select("heat", "sample_id", "name", "fault").row(0)
    text = (
        f"{counted(len(rows), f'recently tested {noun}')} {'is' if len(rows) == 1 else 'are'}"
        f" outside the grade's composition: {listing(rows['name'])}."
    )
    return [Remark("watch", text, f"Look at {name}, which has {fault}.", heat, sample_id)]


def _unplaced(tested: pl.DataFrame, noun: str) -> list[Remark]:
    rows = tested.filter(pl.any_horizontal(pl.col("unplaced", "unjudged").is_not_null()))
    if rows.is_empty():
        return []
    names = pl.concat([rows["unplaced"].explode(), rows["unjudged"]]).drop_nulls().unique().sort()
    text = (
        f"For {counted(len(rows), f'recently tested {noun}')}, {listing(names)} could not be"
        " judged: the value that picks the limit's band is not known, or lies in no band."
    )
    remedy = "Load that value, or add the band under `platctl.load_specs()`."
    return [Remark("unchecked", text, remedy, *rows.select("heat", "sample_id").row(0))]


def _without_limits(rows: pl.DataFrame, noun: str) -> Remark:
    grades, steel = rows["grade"].drop_nulls().unique().sort(), f"recently tested {noun}"
    cause = f"there are no limits for {listing(grades)}" if len(grades) else "no grade is stated"
    text = f"{counted(len(rows), steel)} could not be judged, since {cause}."
    return Remark("unchecked", text, SET_LIMITS if len(grades) else NO_GRADES)
