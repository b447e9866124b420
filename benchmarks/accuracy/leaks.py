"""How often the data's verdict on inputs is wrong: sound inputs removed, and planted leaks missed.

Runs on the real tables of ../shared/data/benchmarks, whole and as samples of their heats.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import ROOT
from platctl import Request, ingest_file, ingest_mapping, open_store
from platctl.datasets.draft import draft_dataset
from platctl.datasets.selection.leaks import RESULT_REASONS
from platctl.plant.names import element_of, is_chemistry
from platctl.simulation.plant import simulate
from platctl.simulation.systems import write_systems

FOLDER = ROOT.parent / "shared" / "data" / "benchmarks"
PROPERTIES = ("Rp", "Rm", "A", "Z")
rng = np.random.default_rng(0)


def removed_from(store, **request):
    unfit = draft_dataset(store, Request(parameters="all", **request)).dataset.unfit
    return [name for name, (reason, _) in unfit.items() if reason in RESULT_REASONS]


def removed(table):
    with tempfile.TemporaryDirectory() as name:
        table.write_csv(f"{name}/t.csv")
        ingest_file(f"{name}/plant.db", f"{name}/t.csv")
        return removed_from(open_store(f"{name}/plant.db"))


def parts(table):
    """The whole table, then 150 and 40 of its heats, and 150 heats with one test each."""
    yield table
    for count, one_test in ((150, False), (40, False), (150, True)):
        heats = rng.permutation(table["heat"].unique().sort().to_numpy())[:count].tolist()
        part = table.filter(pl.col("heat").is_in(heats))
        yield part.unique("heat", keep="first", maintain_order=True) if one_test else part


def planted(y):
    def noisy(share):
        return ((y + rng.normal(0, share * y.std(), len(y))) / 3.3).round()

    def in_part(share):
        return np.where(rng.random(len(y)) < share, y, rng.permutation(y))

    return {
        "copy in ksi": (y / 6.894757).round(1),
        "copy rounded to tens": y.round(-1),
        "copy as a force": (y * 0.0785).round(1),
        "copy in 30% of the rows": in_part(0.3),
        "copy in 10% of the rows": in_part(0.1),
        "measured, r = 0.995": noisy(0.1),
        "measured, r = 0.96": noisy(0.3),
        "measured, r = 0.86": noisy(0.6),
    }


def main(folder):
    tried, hit = Counter(), Counter()
    for path in sorted(folder.glob("*.csv")):
        for table in parts(pl.read_csv(path, infer_schema_length=None).drop("fold")):
            inputs = [c for c in table.columns if c not in ("sample", "heat", *PROPERTIES)]
            process = [c for c in inputs if not element_of(c) and not is_chemistry(c, "")]
            for case, hidden in (("own", []), ("no process", process), ("no", inputs)):
                masks = {name: f"tag{at}" for at, name in enumerate(hidden)}
                wrong = removed(table.rename(masks))
                tried[f"sound inputs removed, with {case} names"] += len(inputs)
                hit[f"sound inputs removed, with {case} names"] += len(wrong)
                if names := [name for name in inputs if masks.get(name, name) in wrong]:
                    print(f"{path.stem}, {len(table)} rows, {case} names: removed {names}")
            main_result = "Rm" if "Rm" in table else "Rp"
            leaks = planted(table[main_result].to_numpy().astype(float))
            for kind, values in leaks.items():
                tried[kind] += 1
                hit[kind] += "tag" in removed(table.with_columns(tag=values))
            for name in set(PROPERTIES) & set(table.columns) - {main_result}:
                tried[f"the real {name}"] += 1
                hit[f"the real {name}"] += "tag" in removed(table.rename({name: "tag"}))
    for case, count in tried.items():
        print(f"{case}: {hit[case]} of {count}")
    with tempfile.TemporaryDirectory() as name:
        ingest_mapping(f"{name}/plant.db", write_systems(simulate(), Path(name)))
        store = open_store(f"{name}/plant.db")
        print(
            "the simulated plant: removed", [removed_from(store, dimension=d) for d in (140, 180)]
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else FOLDER)
