"""What is to change, what that gains, and what it risks."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from platctl.decisions.practice.proposals.check.words import share
from platctl.decisions.practice.proposals.money import money
from platctl.decisions.practice.proposals.sheet.grounds import Grounds
from platctl.decisions.practice.proposals.stored_proposal import StoredProposal
from platctl.decisions.quality.review.finding import joined
from platctl.plant.specs import percent
from platctl.plant.text import significant


def with_unit(value: float, unit: str | None, digits: int = 6) -> str:
    return f"{significant(value, digits)}{' ' * (unit not in (None, '', '%'))}{unit or ''}"


def change_table(grounds: Grounds, yearly: float | None) -> pl.DataFrame:
    """A row for each varied parameter, with the proposal's own figures repeated."""
    proposal = grounds.proposal
    values = proposal.values.sort(pl.col("parameter").map_elements(grounds.position, pl.Int64))
    whole = {"saving": proposal.saving, "yearly_saving": yearly}
    whole |= {"present_chance": proposal.present_chance, "chance": proposal.chance}
    each = (pl.col("start_value") - pl.col("value")) * pl.col("price")
    is_counted = pl.col("held").is_null() | (pl.col("held") == "no_room")
    return values.select(
        "parameter",
        pl.Series("unit", map(grounds.unit_of, values["parameter"]), pl.String),
        *("start_value", "value", "scatter", "price"),
        own_saving=pl.when(is_counted).then(each).otherwise(each.clip(upper_bound=0)) + 0.0,
        **{name: pl.lit(value, pl.Float64) for name, value in whole.items()},
    )


def change_text(changes: pl.DataFrame) -> str:
    moves = [
        f"{'lower' if new < old else 'raise'} {name} from {significant(old)} to"
        f" {with_unit(new, unit)}"
        for name, unit, old, new in changes["parameter", "unit", "start_value", "value"].rows()
        if new != old
    ]
    text = joined(moves) or "change nothing"
    return f"{text[0].upper()}{text[1:]}."


def goal_lines(grounds: Grounds) -> Iterator[str]:
    proposal = grounds.proposal
    for row in proposal.predictions.filter(pl.col("property").is_in(proposal.goals)).to_dicts():
        name, after = (
            row["property"],
            with_unit(row["predicted"], grounds.unit_of(row["property"]), 4),
        )
        now = proposal.settings.get("present", {}).get(name)
        start = "" if now is None else f" from {significant(now)}"
        yield f"Its goal is {name}, which it takes{start} to {after}."


def money_lines(proposal: StoredProposal, tonnage: float | None) -> Iterator[str]:
    if (saving := proposal.saving) is None:
        yield "Nothing that changes has a price, so no saving is counted."
        return
    verb = "saves" if saving >= 0 else "costs"
    yearly = ""
    if tonnage:
        yearly = f", or {money(abs(saving) * tonnage)} a year on {tonnage:,.10g} tonnes"
    yield f"It {verb} {money(abs(saving))} a tonne{yearly}, in the currency of the prices."
    if proposal.chance is None or proposal.present_chance is None:
        return
    more = proposal.present_chance - proposal.chance
    if percent(proposal.chance) != percent(proposal.present_chance) and saving * more > 0:
        # The share of the tests that fail stands for the share of the tonnes.
        outcome = "the saving is used up" if saving > 0 else "the change pays"
        even = money(float(f"{saving / more:.2g}")).removesuffix(".00")
        yield (
            f"Failures are not counted in that. If a tonne that fails costs more than about {even}"
            f" to rework or downgrade, {outcome}."
        )


def risk_lines(grounds: Grounds) -> Iterator[str]:
    proposal, steel = grounds.proposal, grounds.steel
    if proposal.chance is None:
        yield "No limits were set for this steel, so the risk of failing is not known."
        return
    after = f"Afterwards, a lab test has a chance of {percent(proposal.chance)} to meet every limit"
    if proposal.present_chance is None:
        yield f"{after}. This search did not record the present chance."
    else:
        yield f"{after}, against {percent(proposal.present_chance)} now."
    came = steel.tests.rate(np.ones(len(steel.heats), dtype=bool))
    if came.heats:
        heats = steel.history.counted(came.heats)
        yield f"In the {heats} of this steel on record, {share(came.value)} of the tests met them."


def expected_results(grounds: Grounds) -> pl.DataFrame:
    """Beside each prediction, that for the present aims. An older search did not store it."""
    order, present = (
        pl.Enum(grounds.adviser.properties),
        grounds.proposal.settings.get("present", {}),
    )
    rows = grounds.proposal.predictions.sort(pl.col("property").cast(order))
    return rows.select(
        "property",
        pl.Series("unit", map(grounds.unit_of, rows["property"]), pl.String),
        *("minimum", "maximum"),
        pl.Series("now", map(present.get, rows["property"]), pl.Float64),
        *("predicted", "low", "high", "chance"),
    )
