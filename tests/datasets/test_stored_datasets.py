"""From files to a stored dataset: leaks, the split, and retraining."""

import json

import polars as pl
import pytest

from fixtures.flat_plant import flat_plant, load_flat
from platctl import Request, ingest_file, open_store
from platctl.datasets.dataset import folds
from platctl.datasets.draft import draft_dataset

PAPER = "--recipe", "paper", "--epochs", 30


def fates(platctl):
    rows = json.loads(platctl("datasets", "show", "--format", "json").out)
    return {row["parameter"]: (row["reason"], row["detail"]) for row in rows}


def test_a_leak_is_left_out_with_its_reason_until_it_is_kept(platctl):
    load_flat(flat_plant(40).with_columns(x7=(pl.col("Rp") / 6.894757).round(1), YP="Rp"))
    printed = platctl("train", "--property", "Rm", *PAPER).out
    assert "x7 equals 0.145 × Rp" in printed
    assert "--keep NAME" in printed
    assert fates(platctl)["x7"] == ("copies_result", "equals 0.145 × Rp, but for rounding")
    assert fates(platctl)["YP"][0] == "test_result"
    platctl("tune", "--property", "Rm", "--keep", "x7", "--trials", 1, "--jobs", 1, *PAPER)
    assert fates(platctl)["x7"] == ("kept", "asked for by name")
    assert fates(platctl)["YP"][0] == "test_result"
    assert "mismatch" not in platctl("audit", "--model", 1, "--retrain").out


@pytest.mark.parametrize(
    "without", [[], ["heat"], ["heat", "C", "Mn"]], ids=["heats", "composition", "inputs"]
)
def test_the_order_of_loading_decides_no_split(without):
    table = flat_plant(40).drop(without).with_row_index("sample")

    def split(name, *nights):
        for number, night in enumerate(nights):
            night.write_csv(f"{name}{number}.csv")
            ingest_file(f"{name}.db", f"{name}{number}.csv")
        draft = draft_dataset(open_store(f"{name}.db"), Request(seed=5))
        names = draft.dataset.matrix.samples["sample"]
        rounds = folds(draft.dataset, draft.tables.training)
        held_out = draft.tables.verification, *(fold.test for fold in rounds)
        return [set(names.gather(part.rows)) for part in held_out]

    mixed = table.sample(fraction=1, shuffle=True, seed=1).select(reversed(table.columns))
    at_once = split("once", table)
    assert split("mixed", mixed) == at_once
    assert split("nightly", mixed[50:], mixed[:21], mixed[21:50]) == at_once
