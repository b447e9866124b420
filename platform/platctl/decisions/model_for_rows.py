"""Which model each billet, sample or row of a file takes."""

from collections import defaultdict
from dataclasses import dataclass, fields, replace
from typing import Any

import polars as pl

from platctl.datasets.assembly.joins import billet_matrix
from platctl.datasets.matrix import Matrix
from platctl.datasets.request import NO_CONDITION
from platctl.errors import Code, PlatctlError, UsageError, listing
from platctl.plant.spelling import spelled
from platctl.progress import Progress, silent
from platctl.registry.default_model import Chooser, NoModelError, Scope
from platctl.registry.records import ModelRecord
from platctl.store.connection import Connection
from platctl.store.plant.samples import Records


@dataclass(frozen=True)
class Fitting:
    """Positions of rows: by the model that they take, and by the steel that no model is for."""

    models: list[tuple[ModelRecord, list[int]]]
    unfitted: dict[Scope, list[int]]


def fit_rows(chooser: Chooser, keys: pl.DataFrame) -> Fitting:
    """`keys` may have dimension, condition and grade. The arguments stand in for their blanks."""
    names = [field.name for field in fields(Scope)]
    unstated = [name for name in names if name not in keys.columns]
    if chooser.named or not any(record.grade for record in chooser.records):
        unstated.append("grade")
    columns = [[None] * len(keys) if name in unstated else keys[name].to_list() for name in names]
    alike: dict[tuple[Any, ...], list[int]] = defaultdict(list)
    for row, stated in enumerate(zip(*columns, strict=True)):
        alike[stated].append(row)
    records: dict[int, ModelRecord] = {}
    taken: dict[int, list[int]] = defaultdict(list)
    unfitted: dict[Scope, list[int]] = defaultdict(list)
    for stated, rows in alike.items():
        scope = replace(chooser.given, **{n: v for n, v in zip(names, stated, strict=True) if v})
        try:
            record = chooser.choose(scope)
        except NoModelError:
            plain = scope.condition == NO_CONDITION and not any(r.condition for r in chooser.stored)
            unfitted[replace(scope, condition=None) if plain else scope] += rows
        else:
            records[record.id] = record
            taken[record.id] += rows
    return Fitting([(records[key], sorted(rows)) for key, rows in taken.items()], dict(unfitted))


def models_for(
    chooser: Chooser, billets: pl.DataFrame
) -> tuple[list[tuple[ModelRecord, list[int]]], list[str]]:
    """Each model with the rows of one heat's `billets` that it is for, and notes on the others."""
    size, asked = chooser.given.dimension, billets.with_row_index()
    if size is not None:
        asked = asked.filter(pl.col("dimension").fill_null(size) == size)
    if asked.is_empty():
        sizes = billets["dimension"].unique(maintain_order=True)
        raise PlatctlError(
            f"No billet here is {size:g} mm.",
            f"Choose `dimension=` from {listing(f'{size:g}' for size in sizes)}.",
            code=Code.UNKNOWN_NAME,
            argument="dimension",
            candidates=sizes,
        )
    found = fit_rows(chooser, asked)
    if not found.models:
        lack, heats = chooser.lack(next(iter(found.unfitted))), billets["heat"].unique()
        place = f"Heat {heats[0]}: " if len(heats) == 1 and heats[0] else ""
        raise NoModelError(
            place + lack.cause, lack.remedy, argument=lack.argument, candidates=lack.candidates
        )
    kind = "samples" if "sample" in billets.schema else "billets"
    models = [(record, asked["index"].gather(rows).to_list()) for record, rows in found.models]
    return models, [
        f"Left out {len(rows)} {kind} of {scope}: no model fits them."
        for scope, rows in found.unfitted.items()
    ]


def stated_conditions(
    chooser: Chooser, conditions: pl.Series, blank: str | None = None
) -> pl.Series:
    """As the models spell them. A blank is a condition of its own where a model is for it."""
    known = {record.tested_in for record in chooser.stored}
    if others := set(conditions.to_list()) - {None, *known}:
        conditions = conditions.replace({text: spelled(text, known) for text in others})
    return conditions.fill_null(blank or NO_CONDITION) if NO_CONDITION in known else conditions


def asked_condition(chooser: Chooser) -> str | None:
    """The condition that the arguments ask about. Any heat could be tested in it."""
    return chooser.records[0].tested_in if chooser.named or chooser.given.condition else None


def in_own_condition(chooser: Chooser, samples: pl.DataFrame) -> pl.DataFrame:
    """Each sample goes to the model of its own condition, unless the arguments ask about one."""
    if asked_condition(chooser):
        return samples.drop("condition")
    if samples["sample_id"].has_nulls():  # billets, which have their condition already
        return samples.drop("sample")
    return samples.with_columns(stated_conditions(chooser, samples["condition"]))


def billets_in_condition(
    connection: Connection, chooser: Chooser, records: Records, progress: Progress = silent
) -> tuple[Records, Matrix]:
    """The heats' billets, each with the `condition` to predict it in.

    A heat that has samples in that condition loses its others, whose inputs would blur theirs.
    """
    valid = records.samples.filter(~pl.col("void"))
    valid = valid.with_columns(stated_conditions(chooser, valid["condition"]))
    heats = _heat_conditions(chooser, records.heats, valid)
    valid = valid.join(heats, "heat_id", suffix="_asked")
    same = pl.col("condition") == pl.col("condition_asked")
    others = valid.filter(~same, same.any().over("heat_id"))["id"]
    records = replace(
        records, samples=records.samples.filter(~pl.col("id").is_in(others.implode()))
    )
    matrix = billet_matrix(connection, records, progress)
    billets = matrix.samples.join(heats, "heat_id", "left", maintain_order="left")
    return records, replace(matrix, samples=billets)


def _heat_conditions(chooser: Chooser, heats: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """The condition that the arguments ask about, else that of the heat's samples."""
    if asked := asked_condition(chooser):
        return heats.select(heat_id="id").with_columns(condition=pl.lit(asked))
    known = pl.col("condition").is_in([record.tested_in for record in chooser.records])
    stated = samples.select("heat_id", "condition").drop_nulls().unique().sort(pl.all())
    if len(torn := stated.filter(known).filter(pl.len().over("heat_id") > 1)):
        key = torn["heat_id"][0]
        conditions = torn.filter(heat_id=key)["condition"]
        raise UsageError(
            f"Heat {heats.filter(id=key)['name'][0]} has samples in several conditions"
            f" ({listing(conditions)}).",
            "Choose one with `condition=`.",
            code=Code.AMBIGUOUS,
            argument="condition",
            candidates=conditions,
        )
    return stated.sort(known, descending=True, maintain_order=True).unique("heat_id", keep="first")
