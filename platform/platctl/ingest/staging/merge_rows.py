"""From rows to heats, billets and samples, with at most one value each for a quantity."""

from dataclasses import dataclass

import polars as pl

from platctl.ingest.parsing.cells import FAULTY, SHEET_STRIDE, STATED, by_slot, out_of_limits
from platctl.ingest.parsing.column_checks import DISAGREES
from platctl.ingest.parsing.fingerprints import contents
from platctl.ingest.plans.plan import KEYS, Plan

_GROUP = ["owner", "slot"]


@dataclass(frozen=True)
class Settled:
    """`owners` has the keys and the `content` of each `owner`, which is its first row; `rows` has
    the owner of every row.

    `cells` are values, blanks and cells with a problem; only the last may repeat an owner and a
    slot. `folded` holds the slot of each cell that went into another or repeated it.
    """

    owners: pl.DataFrame
    rows: pl.DataFrame
    cells: pl.DataFrame
    folded: pl.Series


def settle(plan: Plan, rows: pl.DataFrame, cells: pl.DataFrame) -> Settled:
    rows = rows.sort("row")
    if plan.level == "sample" and not plan.gathers:
        rows = rows.join(contents(plan, rows, cells, "row"), on="row", maintain_order="left")
    rows = rows.with_columns(owner=_owner(plan))
    of_heat = [plan.level_of(slot) != plan.level for slot in plan.slots]
    if any(of_heat) or (rows["owner"] != rows["row"]).any():
        places = rows.select("row", "owner", "time", first=pl.col("row").min().over("heat"))
        cells = cells.join(places, on="row").with_columns(
            owner=pl.when(by_slot(of_heat)).then("first").otherwise("owner")
        )
        cells, folded = _reduce(plan, cells.drop("first"))
    else:
        cells, folded = cells.with_columns(owner="row"), cells["slot"].clear()
        if any(slot.at_least > 1 for slot in plan.slots):
            cells, folded = _reduce(plan, cells.with_columns(time=pl.lit(0)))
    owners = rows.filter(pl.col("owner") == pl.col("row")).select("owner", *KEYS, "time")
    if plan.level == "sample":
        owners = owners.join(contents(plan, owners, cells, "owner"), on="owner").sort("owner")
    return Settled(owners, rows, cells, folded)


def _owner(plan: Plan) -> pl.Expr:
    row = pl.col("row")
    if plan.gathers:
        return row.min().over(KEYS[: KEYS.index(plan.level) + 1])
    if plan.tag:
        # A tag's second value for a sample belongs to its retest.
        first = row.min().over(*KEYS, "tag", "content")
        return row.min().over(*KEYS, first.rank("dense").over(*KEYS, "tag"))
    # Without a key, equal rows of one file are so many tests; another file of a glob repeats them.
    turn = row.rank("ordinal").over(*KEYS, "content", row // SHEET_STRIDE)
    return row.min().over(*KEYS, "content", turn * pl.col("sample").is_null())


def _reduce(plan: Plan, cells: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    rules = [
        "latest" if slot.is_detail and slot.quantity.name == "time" else slot.reduce or "agree"
        for slot in plan.slots
    ]
    enough = STATED.sum().over(_GROUP) >= by_slot([slot.at_least for slot in plan.slots])
    cells = cells.with_columns(rule=by_slot(rules), enough=enough).sort("row")
    parts = [
        _choose(str(rule), part, timed=plan.time is not None)
        for (rule,), part in cells.partition_by("rule", as_dict=True).items()
    ]
    cells = pl.concat(parts) if parts else cells.with_columns(chosen=True)
    cells = cells.with_columns(
        problem=pl.coalesce("problem", pl.when("chosen").then(out_of_limits(plan.slots)))
    )
    lost = FAULTY & pl.col("raw").is_null()
    shown = pl.coalesce("raw", "text_value", pl.col("value").cast(pl.String))
    cells = cells.with_columns(
        pl.when(~lost & pl.col("enough")).then(pl.col("value", "text_value", "qualifier")),
        raw=pl.when(FAULTY).then(shown),
        kept=pl.col("chosen") | FAULTY,
    )
    kept = cells.filter("kept").drop("rule", "enough", "chosen", "kept", "time")
    return kept, cells.filter(~pl.col("kept"))["slot"]


def _choose(rule: str, cells: pl.DataFrame, *, timed: bool) -> pl.DataFrame:
    """Mark as `chosen` the one cell of each group that carries its value."""
    value, problem = pl.col("value"), pl.col("problem")
    # A blank stands for its group only where the group has nothing else.
    fit = STATED | ~(STATED | FAULTY).any().over(_GROUP)
    if rule in ("first", "last"):
        order = pl.col("time" if timed else "row")
        end = (order.min() if rule == "first" else order.max()).over(_GROUP)
        undated = order.is_null() & STATED & (pl.len().over(_GROUP) > 1)
        reason = pl.lit(f"a reading has no time, so the {rule} one is not known")
        unknown = pl.when(undated.any().over(_GROUP) & STATED).then(reason)
        cells = cells.with_columns(fit=order.eq_missing(end), problem=pl.coalesce(problem, unknown))
    elif rule in ("min", "max"):
        end = (value.min() if rule == "min" else value.max()).over(_GROUP)
        cells = cells.with_columns(fit=fit & value.eq_missing(end))
    elif rule == "latest":
        latest = pl.col("text_value").max().over(_GROUP)
        cells = cells.with_columns(fit=fit & pl.col("text_value").eq_missing(latest))
    elif rule in ("mean", "sum"):
        cells = _combine(rule, cells.with_columns(fit=fit))
    else:
        cells = cells.with_columns(fit=fit)
    rival = pl.col("fit") & STATED
    content = pl.struct("value", "text_value", "qualifier")
    cells = cells.with_columns(rival=rival).with_columns(
        torn=pl.col("rival") & (content.n_unique().over(*_GROUP, "rival") > 1)
    )
    cells = cells.with_columns(
        problem=pl.coalesce(problem, pl.when("torn").then(pl.lit(DISAGREES)))
    )
    sound = pl.col("fit") & ~FAULTY & (STATED | ~pl.col("rival").any().over(_GROUP))
    first = pl.when(sound).then("row").min().over(_GROUP)
    chosen = (pl.col("row") == first).fill_null(False)
    return cells.with_columns(chosen=chosen).drop("fit", "rival", "torn")


def _combine(rule: str, cells: pl.DataFrame) -> pl.DataFrame:
    value, qualifier = pl.col("value"), pl.col("qualifier")
    # Summing in sorted order and rounding keep the result the same however the rows arrive.
    total = (value.sort().mean() if rule == "mean" else value.sort().sum()).over(_GROUP)
    mixed = qualifier.filter(STATED).n_unique().over(_GROUP) > 1
    reason = (
        pl.when(STATED & mixed)
        .then(pl.lit(f"a {rule} cannot mix bounds, such as <0.1, with other readings"))
        .when(STATED & FAULTY.any().over(_GROUP) & (rule == "sum"))
        .then(pl.lit("another part of its sum was rejected"))
    )
    cells = cells.with_columns(problem=pl.coalesce("problem", reason))
    result = pl.when(STATED & ~FAULTY).then(total.round_sig_figs(14)).otherwise(value)
    return cells.with_columns(value=result)
