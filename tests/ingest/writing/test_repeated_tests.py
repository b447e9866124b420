"""Tests that come again are known by their values, and a plant's own repeats are left alone."""

import numpy as np
import polars as pl
import pytest

from platctl import Code, PlatctlError, ingest_frame
from platctl.ingest.writing.guards.same_tests import repeated_rows

RM = pl.col("Rm")


def simulated(heats, samples=1, seed=0):
    """The samples of a heat have equal inputs; the oven has three set points."""
    rng = np.random.default_rng(seed)
    inputs = {
        "C": rng.uniform(0.4, 0.6, heats).round(4),
        "Mn": rng.uniform(0.6, 1.0, heats).round(4),
        "speed": rng.uniform(20, 90, heats).round(1),
        "oven": rng.choice([840.0, 860.0, 880.0], heats),
    }
    table = pl.DataFrame({name: column.repeat(samples) for name, column in inputs.items()})
    strength = 2000 * table["C"].to_numpy() + rng.normal(0, 6, table.height)
    return table.with_columns(Rm=strength.round(), A=rng.normal(12, 1, table.height).round())


def stop_of(plant, frame, **options):
    with pytest.raises(PlatctlError) as stop:
        ingest_frame(plant.store, frame, **options)
    assert (stop.value.code, stop.value.argument) == (Code.DUPLICATE_DATA, "replace")
    return str(stop.value)


def rows_of(plant):
    return sorted(zip(plant.column("speed"), plant.column("Rm"), strict=True))


def found(new, old):
    is_result = np.array([name in ("Rm", "A") for name in new.columns])
    return repeated_rows(new.to_numpy(), old.to_numpy(), is_result).tolist()


@pytest.mark.parametrize(
    "edit",
    [
        lambda t: t.with_columns(RM + 5).sort("speed"),
        lambda t: t.with_columns((RM * 1.02).round()).drop("A"),
        lambda t: t.with_columns(pl.all().round(2)),
        lambda t: t.with_columns(pl.col("C", "Mn").round(3, "half_away_from_zero")),
        lambda t: t.with_columns(pl.col("Mn").reverse()),
        lambda t: t.cast(pl.Float32).cast(pl.Float64),
        lambda t: t.with_columns(RM + 5, A=pl.col("A") + (pl.int_range(pl.len()) == 7)),
    ],
)
def test_edited_rows_are_found(edit):
    table = simulated(200)
    new = edit(table[50:130])
    assert found(new, table.select(new.columns)) == list(range(50, 130))


def test_corrected_results_tell_the_samples_of_a_heat_apart():
    table = simulated(20, samples=3).drop("A").unique(maintain_order=True)
    new = table[1:].with_columns(RM + 5).reverse()
    assert found(new, table) == list(range(1, table.height))


def test_a_small_overlap_is_found():
    table = simulated(1000)
    assert found(table[490:].with_columns(RM + 5), table[:500]) == list(range(490, 500))


@pytest.mark.parametrize("columns", [pl.all(), pl.exclude("A"), ["oven", "Rm", "A"], ["C", "Rm"]])
@pytest.mark.parametrize(("heats", "samples"), [(6, 2), (40, 2), (500, 2), (100, 6), (2000, 1)])
def test_further_samples_and_new_periods_are_not(heats, samples, columns):
    table = simulated(heats, samples).select(columns)
    half = table.height // 2 + 1
    assert found(table[1::2], table[::2]) == found(table[half:], table[:half]) == []


@pytest.mark.parametrize("names", [(None, None), ("lab.csv", "lab-v2.csv")])
def test_replace_takes_the_repeated_rows_and_no_others(plant, names):
    table = simulated(60)
    new = table[20:].with_columns(RM + 5, extra=pl.col("C") * 7).reverse()
    ingest_frame(plant.store, table[:40], name=names[0])
    assert "removes 20 of the 40 earlier rows" in stop_of(plant, new, name=names[1])
    report = ingest_frame(plant.store, new, name=names[1], replace=True)
    assert rows_of(plant) == sorted([*table[:20]["speed", "Rm"].rows(), *new["speed", "Rm"].rows()])
    assert any(note.endswith("and stay: 20.") for note in report.notes)


def test_append_loads_them_as_further_tests(plant):
    ingest_frame(plant.store, simulated(20))
    ingest_frame(plant.store, simulated(20)[1:].with_columns(RM + 5), append=True)
    assert plant.count("sample") == 39


@pytest.mark.parametrize(("key", "name"), [("heat", None), ("sample", None), ("sample", "lab")])
def test_keys_that_lost_their_zeros(plant, key, name):
    table = simulated(30).with_row_index(key)
    ingest_frame(plant.store, table.with_columns(pl.col(key).cast(str).str.zfill(5)), name=name)
    assert "removes all 30 earlier rows" in stop_of(plant, table, name=name)
    ingest_frame(plant.store, table, name=name, replace=True)
    assert sorted(plant.rows(f"SELECT name FROM {key}")) == sorted((str(n),) for n in range(30))


@pytest.mark.parametrize(("spelling", "same"), [("h{}", True), ("{}.0", True), ("K-0{}", False)])
def test_only_heats_that_may_have_one_number_are_compared(plant, spelling, same):
    earlier, later = (
        simulated(30).with_columns(heat=pl.format(form, pl.int_range(30)))
        for form in ("H-0{}", spelling)
    )
    ingest_frame(plant.store, earlier)
    ingest_frame(plant.store, later, replace=True)
    assert plant.count("sample") == (30 if same else 60)


def test_rows_are_found_across_many_earlier_tables(plant):
    table = simulated(14)
    for part in table.iter_slices(2):
        ingest_frame(plant.store, part)
    assert "the values of 6 tests" in stop_of(plant, table[:6].drop("oven"))


def test_new_results_for_every_row_are_retests_unless_the_frame_has_no_name(plant):
    table = simulated(20, samples=2).drop("A").with_columns(RM + pl.int_range(40) / 100)
    ingest_frame(plant.store, table[::2])
    stop_of(plant, table[1::2])
    ingest_frame(plant.store, table[1::2], name="retests")
    assert plant.count("sample") == 40


def test_replace_says_that_it_found_nothing(plant):
    ingest_frame(plant.store, simulated(20))
    report = ingest_frame(plant.store, simulated(20, seed=1), replace=True)
    assert plant.count("sample") == 40
    assert any(note.startswith("Nothing was replaced") for note in report.notes)
