"""On simulated plants with a known truth: how often each method's verdicts are right."""

import argparse
import tempfile
import time
from pathlib import Path

import polars as pl

from platctl.api.influence import influence, influence_results
from platctl.api.loading import ingest_mapping
from platctl.api.models import list_models, open_model
from platctl.api.stores import open_store
from platctl.api.training import Request, train
from platctl.simulation import truth
from platctl.simulation.plant import simulate
from platctl.simulation.systems import write_systems


def trained_store(folder, seed):
    if not (folder / "plant.db").exists():
        folder.mkdir(parents=True, exist_ok=True)
        ingest_mapping(folder / "plant.db", write_systems(simulate(seed), folder))
    store = open_store(folder / "plant.db")
    if not list_models(store):
        train(store, Request(dimension=140, seed=seed))
    return store


def true_swings(store, model, seed):
    """Around the model's base point. A cause that is no input counts too, and is then missed."""
    rows = simulate(seed, corrupt=False).flat(140)
    base = rows.select(truth.INPUTS).median().row(0, named=True)
    base |= dict(influence_results(store, model).frames["base_point"]["parameter", "value"].rows())
    ranges = {name: (rows[name].min(), rows[name].max()) for name in truth.INPUTS}
    ranges |= {v.name: (v.low, v.high) for v in model.predictor.model.inputs}
    return truth.swings(ranges, base)


def scores(store, seed):
    model = open_model(store)
    swings = true_swings(store, model, seed)
    for method in ("swing", "sobol", "observed"):
        start = time.process_time()
        ranking = influence(store, model, method)
        seconds = time.process_time() - start
        for name, true in swings.items():
            rows = ranking.filter(property=name).with_columns(
                inert=~pl.col("parameter").is_in(truth.ACTIVE[name]),
                top=pl.col("parameter").is_in(sorted(true, key=true.get)[-3:]),
                true=pl.col("parameter").replace_strict(true),
            )
            supported, inseparable = (rows["verdict"] == v for v in ("supported", "inseparable"))
            covered = rows["true"].is_between(rows["low"], rows["high"].fill_null(float("inf")))
            yield {
                "method": method,
                "supported": supported.sum(),
                "supported_inert": (supported & rows["inert"]).sum(),
                "top_supported": (supported & rows["top"]).sum(),
                "top_inseparable": (inseparable & rows["top"]).sum(),
                "inert": rows["inert"].sum(),
                "inert_inseparable": (inseparable & rows["inert"]).sum(),
                "inert_no_evidence": (rows["inert"] & (rows["verdict"] == "no_evidence")).sum(),
                "active": (~rows["inert"]).sum(),
                "covered": (covered & ~rows["inert"]).sum(),
                "seconds": seconds,
            }


def report(method, rows):
    total, tops = rows.drop("method").sum().row(0, named=True), 3 * len(rows)

    def share(part, whole):
        return f"{part} of {whole} ({part / max(whole, 1):.1%})"

    found = total["top_supported"] + total["top_inseparable"]
    lines = {
        "supported verdicts that are on inert parameters (target: at most 5%)": share(
            total["supported_inert"], total["supported"]
        ),
        "true top three supported or inseparable (target: at least 85%)": share(found, tops),
        "true top three supported": share(total["top_supported"], tops),
        "inert inputs called inseparable": share(total["inert_inseparable"], total["inert"]),
        "inert inputs called no_evidence": share(total["inert_no_evidence"], total["inert"]),
        "CPU seconds in process, median": f"{rows['seconds'].median():.1f}",
    }
    if method == "swing":
        lines["true swings above 0 in their interval"] = share(total["covered"], total["active"])
    print(method, *(f"  {text}: {figure}" for text, figure in lines.items()), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument(
        "--stores", type=Path, help="Keep the trained stores here, and reuse those that it holds."
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = options.stores or Path(scratch)
        results = pl.DataFrame(
            row
            for seed in options.seeds
            for row in scores(trained_store(folder / str(seed), seed), seed)
        )
    print(f"Simulated data, seeds {', '.join(map(str, options.seeds))}.")
    for (method,), rows in results.partition_by("method", as_dict=True).items():
        report(method, rows)


if __name__ == "__main__":
    main()
