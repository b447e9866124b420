"""Which samples or billets a request to explain is about."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from platctl.datasets.assembly.joins import lab_samples, sample_matrix
from platctl.datasets.matrix import Matrix
from platctl.decisions.adviser import Adviser
from platctl.decisions.model_for_rows import billets_in_condition, in_own_condition, models_for
from platctl.decisions.requests import ExplainRequest
from platctl.decisions.specs.applied import AppliedLimits
from platctl.decisions.specs.stored_steels import stored_steels
from platctl.decisions.stored_heats import heat_records, ways_to_name
from platctl.decisions.stored_samples import NAME_OR_ROW, find_sample, sample_of_id
from platctl.errors import invalid, listing
from platctl.plant.spelling import resolve_name
from platctl.plant.text import counted
from platctl.progress import Progress
from platctl.registry.default_model import Chooser
from platctl.store.connection import Connection
from platctl.store.plant.lookups import valid_results_and_bounds
from platctl.store.plant.samples import Records, read_records

_NO_MARGINS = pl.Schema({"sample_id": pl.Int64, "inside": pl.Float64, "unjudged": pl.Boolean})


def candidates(
    connection: Connection, chooser: Chooser, request: ExplainRequest, progress: Progress
) -> tuple[Matrix, list[str]]:
    """With notes on how they were found."""
    if request.sample_id is not None:
        return sample_of_id(connection, request.sample_id), []
    if request.heat is not None and request.row is None:
        return _of_heat(connection, chooser, request), []
    if request.names_a_sample:
        found = find_sample(connection, request.sample, request.row, request.file, request.heat)
        return found.matrix, found.notes
    return _worst_in_store(connection, chooser, request, progress)


def _of_heat(connection: Connection, chooser: Chooser, request: ExplainRequest) -> Matrix:
    """The heat's valid samples, else its billets."""
    records = heat_records(connection, str(request.heat))
    samples, billet, sample = _valid_samples(connection, records), request.billet, request.sample
    if billet is not None:
        kind = f"billet of heat {records.heats['name'][0]} named"
        billet = resolve_name(billet, records.billets["name"], kind, "billet")
        samples = samples.filter(billet=billet)
    if sample is not None:
        named = samples["sample"].drop_nulls().unique(maintain_order=True)
        sample = resolve_name(sample, named, "valid sample here named", "sample")
        samples = samples.filter(sample=sample)
    if len(placed := samples.filter(~pl.col("ambiguous_dimension"))) or sample is not None:
        return sample_matrix(connection, records, placed if len(placed) else samples)[0]
    if billet is not None:
        records = replace(records, billets=records.billets.filter(name=billet))
    return billets_in_condition(connection, chooser, records)[1].with_samples(
        pl.lit(None, pl.String).alias("sample"), pl.lit(None, pl.Int64).alias("sample_id")
    )


def _valid_samples(connection: Connection, records: Records) -> pl.DataFrame:
    return lab_samples(connection, records).filter(~pl.col("void")).with_columns(NAME_OR_ROW)


def _worst_in_store(
    connection: Connection, chooser: Chooser, request: ExplainRequest, progress: Progress
) -> tuple[Matrix, list[str]]:
    """The sample with the result that lies farthest beyond a limit, or else nearest to one."""
    records = read_records(connection)
    samples = _valid_samples(connection, records).filter(~pl.col("ambiguous_dimension"))
    progress("Finding the worst result", 0, None)
    results, judged = valid_results_and_bounds(connection), [_NO_MARGINS.to_frame()]
    asked = in_own_condition(chooser, samples)
    models, notes = models_for(chooser, asked) if len(asked) else ([], [])
    for done, (record, rows) in enumerate(models):
        progress("Finding the worst result", done, len(models))
        own = samples[rows].filter(pl.col("condition").eq_missing(record.condition))
        adviser = Adviser.load(connection, record, request.require)
        steels = stored_steels(connection, adviser.specs, own, records)
        limits = AppliedLimits(adviser.specs, steels, adviser.properties, adviser.required)
        judged += _margins(adviser, limits, own, results, request.properties) if len(own) else ()
    margins = pl.concat(judged).sort("inside", "sample_id")
    if unjudged := margins.filter("unjudged")["sample_id"].n_unique():
        notes.append(
            f"A result of {counted(unjudged, 'sample')} is not judged, for lack of a band."
        )
    if margins.is_empty():
        raise invalid(
            f"No stored {listing(request.properties) or 'lab'} result has a limit, so none is"
            " the worst.",
            f"{ways_to_name(connection)} Or state a limit with `require=`, like"
            ' "Rm>=1100", and the sample that fails it worst is explained.',
            "require",
        )
    failing = margins.filter(pl.col("inside") < 0)["sample_id"].n_unique()
    among = f"of the {margins['sample_id'].n_unique():,} stored samples with a limit"
    notes.append(
        f"{failing:,} {among} failed, and this is the worst."
        if failing
        else f"None {among} failed, and this is the nearest to it."
    )
    worst = samples.filter(sample_id=margins["sample_id"][0])
    return sample_matrix(connection, records, worst)[0], notes


def _margins(
    adviser: Adviser,
    limits: AppliedLimits,
    samples: pl.DataFrame,
    results: pl.DataFrame,
    asked: Iterable[str],
) -> Iterator[pl.DataFrame]:
    """sample_id, how far `inside` its limits each result lies that has any, and whether it is
    `unjudged` for lack of a band."""
    wanted = {adviser.model.property_position(name, "properties") for name in asked}
    results = samples.select("sample_id").with_row_index("row").join(results, "sample_id")
    reported = np.full((3, len(samples), len(adviser.properties)), np.nan)
    for at, name in enumerate(adviser.properties):
        for values, kind in zip(reported, (None, ">", "<"), strict=True):
            own = results.filter(pl.col("qualifier").eq_missing(kind), property=name)
            values[own["row"].to_numpy(), at] = own["value"].to_numpy()
    inside = adviser.inside(limits, *reported)
    counts = ~np.isnan(reported).all(axis=0) & np.isfinite(limits.bounds).any(axis=2)
    for at, limit in enumerate(limits.properties.values()):
        if at in wanted or not wanted:
            unjudged = limit.misses(reported[0, :, at])[1]
            margins = samples.select("sample_id", inside=inside[:, at], unjudged=unjudged)
            yield margins.filter(counts[:, at])
