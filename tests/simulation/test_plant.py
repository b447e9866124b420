import tomllib
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from platctl.errors import UsageError
from platctl.plant.catalogue import PARAMETERS, PROPERTIES
from platctl.simulation import truth
from platctl.simulation.campaigns import CAMPAIGN_DAYS
from platctl.simulation.grades import GRADES, specs_toml
from platctl.simulation.plant import CasterChange, simulate

PLANT = simulate()
CLEAN = simulate(corrupt=False)
LEVELS = ("heats", "billets", "samples")


def errors_in_lab_deviations(rows, name):
    share = rows[name].to_numpy() / truth.response(rows)[name] - 1
    return share[~np.isnan(share)] / truth.LAB_SCATTER[name]


def test_default_plant_has_the_papers_size():
    small = PLANT.flat(140)
    assert small.height == pytest.approx(1879, rel=0.01)
    assert small["heat"].n_unique() == pytest.approx(600, rel=0.02)
    assert 300 < PLANT.flat(180).height < 600
    assert small["grade"].n_unique() == 4
    assert timedelta(days=700) < small["time"].max() - small["time"].min() < timedelta(days=731)


def test_the_seed_decides_the_plant():
    again = simulate()
    for level in (*LEVELS, "corrupt"):
        assert_frame_equal(getattr(again, level), getattr(PLANT, level), check_exact=True)
    assert not simulate(seed=1).heats["C"].equals(PLANT.heats["C"])


def test_selection_has_work_to_do():
    rows = CLEAN.flat(140)
    varying = [name for name in CLEAN.recorded if rows[name].n_unique() > 1]
    assert len(PARAMETERS) - len(CLEAN.recorded) > 40
    assert 60 < len(varying) < len(CLEAN.recorded)
    assert set(truth.INPUTS) < set(varying) and len(truth.INPUTS) < len(varying) / 2
    assert rows.select(pl.corr("stand_1_force", "stand_2_force")).item() > 0.995
    np.testing.assert_allclose(rows["superheat"], rows["liquid_steel_temp"] - rows["liquidus_temp"])


def test_dimensions_run_on_different_settings():
    small, large = CLEAN.flat(140), CLEAN.flat(180)
    assert small["casting_speed"].quantile(0.01) > large["casting_speed"].quantile(0.99)


@pytest.mark.parametrize("name", truth.LAB_SCATTER)
def test_lab_scatter_is_the_only_noise(name):
    errors = errors_in_lab_deviations(CLEAN.flat(140).drop_nulls("billet"), name)
    assert errors.mean() == pytest.approx(0, abs=0.08)
    assert errors.std() == pytest.approx(1, abs=0.06)


def test_grade_and_date_move_the_results_beyond_what_the_parameters_do():
    rows = CLEAN.flat(140).drop_nulls("billet")
    rows = rows.with_columns(left=rows["Rm"] - truth.response(rows.select(truth.INPUTS))["Rm"])
    offsets = dict(rows.group_by("grade").agg(pl.col("left").mean()).rows())
    for grade in GRADES:
        assert offsets[grade.name] - offsets["51CrV4"] == pytest.approx(grade.offset, abs=3)
    campaigns = rows.group_by_dynamic("time", every=f"{CAMPAIGN_DAYS}d", start_by="datapoint").agg(
        pl.col("left", "hydrogen_removal_temp").mean()
    )
    assert 4 < campaigns["left"].std() < 10
    assert campaigns["hydrogen_removal_temp"].std() > 10


def test_a_new_aim_is_hit_with_the_usual_scatter():
    aimed = simulate(corrupt=False, aims={"51CrV4": {"V": 0.14}})
    moved = (aimed.heats["V"] - CLEAN.heats["V"]).to_numpy()
    np.testing.assert_allclose(moved, -0.035 * (CLEAN.heats["grade"] == "51CrV4"), atol=2e-4)
    assert aimed.heats.filter(grade="51CrV4")["V"].std() == pytest.approx(0.025, rel=0.1)
    with pytest.raises(UsageError, match="no aim for V in 55Cr3"):
        simulate(aims={"55Cr3": {"V": 0.1}})


def test_a_clean_plant_is_physical():
    for quantity in (*PARAMETERS, *PROPERTIES):
        for frame in (CLEAN.heats, CLEAN.billets, CLEAN.samples):
            if quantity.name in frame.columns:
                assert frame[quantity.name].is_between(quantity.low, quantity.high).all()
    assert (CLEAN.samples["Rp"] < CLEAN.samples["Rm"]).all()
    assert CLEAN.corrupt.is_empty()


def test_the_corrupt_list_is_exactly_what_differs_from_a_clean_plant():
    differences = []
    for level, keys in zip(LEVELS, (["heat"], ["heat", "billet"], ["heat", "sample"]), strict=True):
        clean, corrupt = getattr(CLEAN, level), getattr(PLANT, level)
        for name in clean.columns:
            differences.append(
                corrupt.select(*keys, parameter=pl.lit(name), value=name, true_value=clean[name])
                .filter(pl.col("value").ne_missing(pl.col("true_value")))
                .cast({"value": pl.Float64, "true_value": pl.Float64})
            )
    assert_frame_equal(
        pl.concat(differences, how="diagonal"),
        PLANT.corrupt.drop("kind", "within_limits"),
        check_row_order=False,
        check_column_order=False,
    )
    assert set(PLANT.corrupt.filter(kind="slipped_decimal")["within_limits"]) == {True, False}


def test_the_lab_keeps_untidy_records():
    samples = PLANT.samples
    assert samples["void"].any() and samples["HB"].has_nulls()
    assert samples.select("heat", "sample").is_duplicated().sum() == 2 * samples["retest"].sum() > 0
    mixed = PLANT.billets.filter(pl.col("dimension").n_unique().over("heat") > 1)
    untraced = samples.filter(pl.col("billet").is_null())
    ambiguous = untraced["dimension"].is_null()
    assert 0 < ambiguous.sum() < untraced.height / 5
    assert untraced["heat"].is_in(mixed["heat"].to_list()).to_list() == ambiguous.to_list()


def test_flat_gives_an_untraced_sample_the_mean_of_its_heats_billets():
    row = CLEAN.flat(140).filter(pl.col("billet").is_null()).row(0, named=True)
    billets = CLEAN.billets.filter(heat=row["heat"])
    assert row["furnace_temp"] == pytest.approx(billets["furnace_temp"].mean())


def test_the_newest_heats_await_the_lab_and_some_the_mill():
    assert PLANT.pending == PLANT.heats["heat"].tail(12).to_list()
    unrolled = PLANT.billets.filter(pl.col("furnace_temp").is_null())
    assert set(unrolled["heat"]) == set(PLANT.pending[-4:])
    assert not unrolled["casting_speed"].has_nulls()
    assert unrolled["bed_cooling_rate"].is_null().all()


def test_a_caster_change_shifts_only_rm_from_its_heat_on():
    changed = simulate(corrupt=False, caster_change=CasterChange(from_heat=400, shift=-2))
    before = CLEAN.samples["heat"] < CLEAN.heats["heat"][400]
    shift = (changed.samples["Rm"] / CLEAN.samples["Rm"] - 1) / truth.LAB_SCATTER["Rm"]
    assert (shift.filter(before) == 0).all()
    np.testing.assert_allclose(shift.filter(~before), -2, atol=0.15)
    assert_frame_equal(changed.samples.drop("Rm"), CLEAN.samples.drop("Rm"))
    assert_frame_equal(changed.billets, CLEAN.billets)


def test_fresh_heats_follow_the_plant_and_share_its_truth():
    fresh = simulate(pending=0, corrupt=False, after=PLANT)
    assert fresh.heats["time"].min() > PLANT.heats["time"].max()
    assert not set(fresh.heats["heat"]) & set(PLANT.heats["heat"])
    assert not fresh.heats["C"].equals(CLEAN.heats["C"])
    errors = errors_in_lab_deviations(fresh.flat(180).drop_nulls("billet"), "Rm")
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(1, abs=0.12)


def test_one_heat_is_a_plant_and_none_is_refused():
    assert simulate(heats=1, pending=0).samples.height >= 2
    with pytest.raises(UsageError, match="more heats"):
        simulate(heats=12)


def test_heats_meet_their_grades_composition_and_some_fail_its_properties():
    plant = simulate(heats=3000, corrupt=False)
    tests = plant.samples.filter(void=False).join(plant.heats, on="heat")
    for grade, limits in tomllib.loads(specs_toml())["grades"].items():
        rows, failed = tests.filter(grade=grade), {}
        for part in ("composition", "properties"):
            met = pl.all_horizontal(
                pl.col(name).is_between(limit.get("min", 0), limit.get("max", np.inf))
                for name, limit in limits[part].items()
            )
            failed[part] = rows.filter(~met)["heat"].n_unique() / rows["heat"].n_unique()
        assert failed["composition"] == 0
        assert 0.05 < failed["properties"] < 0.20, grade
