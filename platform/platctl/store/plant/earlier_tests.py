"""Tests that the store held before, under another name or none. Those that a later load has
replaced or taken back count too."""

from collections.abc import Collection

import polars as pl
from sqlalchemy import Connection, func, select, union_all

from platctl.store.bulk import read_among
from platctl.store.frames import read_frame
from platctl.store.tables.loads import history, retired
from platctl.store.tables.plant import (
    billet,
    heat,
    lab_property,
    lab_result,
    measurement,
    parameter,
    sample,
)


def tested_identifiers(
    connection: Connection, names: Collection[str], parameters: Collection[str]
) -> dict[str, str]:
    """Those of the names that tested steel bears as a sample or in one of these parameters, in
    lower case. Each has what it is a value of."""
    cases = {form for name in names for form in (name, name.lower(), name.upper())}
    is_tested = select(lab_result).where(lab_result.c.sample_id == sample.c.id).exists()
    # A name that many heats give to a sample, such as 1, is no identifier.
    named = select(sample.c.name).where(sample.c.name.in_(cases), is_tested).group_by(sample.c.name)
    named = named.having(func.count(sample.c.heat_id.distinct()) <= 1)
    found = {name.lower(): "sample name" for name in connection.scalars(named)}
    if not parameters:
        return found
    whole = [int(n) for n in names if n.isdecimal() and len(n) < 16 and n == str(int(n))]
    own = measurement.c
    for level in "sample", "billet", "heat":
        owners = select(sample.c["id" if level == "sample" else f"{level}_id"]).where(is_tested)
        query = select(parameter.c.name, own.text_value, own.value).where(
            own.level == level,
            own.parameter_id == parameter.c.id,
            parameter.c.name.in_(parameters),
            own.text_value.in_(cases)
            | func.lower(own.text_value).in_(cases)
            | own.value.in_(whole),
            own.owner_id.in_(owners),
        )
        for name, text, value in connection.execute(query):
            found[f"{value:.0f}" if text is None else text.lower()] = name
    return found


def repeated_tests(
    connection: Connection,
    last_loads: dict[str, int],
    properties: Collection[str],
    parameters: Collection[str],
) -> pl.DataFrame:
    """The tests of these heats whose numbers for all of these were those of another sample, which
    had its results by that heat's last load. There is a row for each number: heat, sample_id,
    name."""
    own = select(heat.c.name.label("heat"), sample.c.id.label("sample_id"), lab_result.c.value)
    own = own.add_columns(lab_result.c.property_id.label("quantity_id"), lab_property.c.name).where(
        sample.c.heat_id == heat.c.id,
        lab_result.c.sample_id == sample.c.id,
        lab_result.c.property_id == lab_property.c.id,
        heat.c.name.in_(last_loads),
        lab_property.c.name.in_(properties),
    )
    results = read_frame(connection, own)
    ever = union_all(
        select(
            lab_result.c.sample_id.label("earlier_id"),
            lab_result.c.property_id.label("quantity_id"),
            *lab_result.c["value", "load_id"],
        ),
        select(*history.c["owner_id", "quantity_id", "value", "load_id"]).filter_by(
            kind="property"
        ),
    ).subquery()
    query = select(ever).where(ever.c.load_id <= max(last_loads.values()))
    query = query.where(ever.c.quantity_id.in_(results["quantity_id"].unique().to_list()))
    earlier = read_among(connection, query, ever.c.value, results["value"])
    pairs = results.join(earlier, ["quantity_id", "value"]).filter(
        pl.col("load_id") <= pl.col("heat").replace_strict(last_loads, return_dtype=pl.Int64),
        pl.col("earlier_id") != pl.col("sample_id"),
    )
    pairs = _in_full(pairs, results)
    inputs = _inputs(connection, pairs["sample_id"], parameters)
    theirs = _inputs(connection, pairs["earlier_id"], parameters, ever=True)
    alike = pairs.join(inputs, "sample_id").join(
        theirs.rename({"sample_id": "earlier_id"}), ["earlier_id", "name", "value"], "semi"
    )
    numbers = pl.concat([results["sample_id", "name"], inputs["sample_id", "name"]]).unique()
    repeated = numbers.join(_in_full(alike, inputs), "sample_id", "semi")
    return results["heat", "sample_id"].unique().join(repeated, "sample_id")


def _in_full(alike: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """The pairs of a sample and an earlier one that are alike in all of the sample's own names."""
    count, pair = pl.col("name").n_unique(), ["sample_id", "earlier_id"]
    wanted = own.group_by("sample_id").agg(count)
    return alike.group_by(pair).agg(count).join(wanted, ["sample_id", "name"])[pair]


def _inputs(
    connection: Connection,
    samples: pl.Series,
    parameters: Collection[str],
    *,
    ever: bool = False,
) -> pl.DataFrame:
    """sample_id, name and value: today's numbers, or all that the samples `ever` had."""
    present = select(sample.c.id.label("sample_id"), *sample.c["heat_id", "billet_id"])
    keys = read_among(connection, present, sample.c.id, samples)
    current = select(*measurement.c["level", "owner_id", "parameter_id", "value"])
    values = current.subquery()
    if ever:
        # A retired sample no longer knows its billet, so any of its heat's will do.
        billets = union_all(
            select(billet.c.id, billet.c.heat_id),
            select(*retired.c["owner_id", "heat_id"]).filter_by(level="billet"),
        ).subquery()
        gone = select(retired.c.owner_id.label("sample_id"), retired.c.heat_id)
        gone = gone.add_columns(billets.c.id.label("billet_id")).where(retired.c.level == "sample")
        gone = gone.outerjoin_from(retired, billets, billets.c.heat_id == retired.c.heat_id)
        keys = pl.concat([keys, read_among(connection, gone, retired.c.owner_id, samples)])
        former = select(*history.c["level", "owner_id", "quantity_id", "value"])
        values = union_all(current, former.filter_by(kind="parameter")).subquery()
    query = select(values.c.owner_id, parameter.c.name, values.c.value).where(
        values.c.parameter_id == parameter.c.id,
        parameter.c.name.in_(parameters),
        values.c.value.is_not(None),
    )
    parts = []
    for level in "sample", "billet", "heat":
        owners = keys.select("sample_id", owner_id=f"{level}_id")
        own = query.where(values.c.level == level)
        found = read_among(connection, own, values.c.owner_id, owners["owner_id"])
        parts.append(owners.join(found, "owner_id").drop("owner_id"))
    return pl.concat(parts)
