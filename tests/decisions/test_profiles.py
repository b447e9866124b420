"""A profile has the figures of `predict`, and its curves and maps pass through them."""

import numpy as np
import polars as pl
import pytest

import platctl
from fixtures.flat_plant import flat_plant
from platctl import Code

CHANGES = {"C": 0.53}


def query(store, text):
    with platctl.run_query(store, text) as answer:
        return list(answer.rows)


def assert_as_predicted(profile, setting, row):
    found = setting.found
    for at, judged in enumerate(profile.properties):
        name = judged.output.name
        own = found.value[0, at], found.low[0, at], found.high[0, at]
        assert own == pytest.approx([row[name + end] for end in ("", "_low", "_high")], rel=1e-5)
        if name in profile.limits:
            assert found.chances[0, at] == pytest.approx(row[f"{name}_chance"], abs=1e-3)
    assert found.chance[0] == pytest.approx(row["chance"], abs=1e-3)
    assert (setting.extrapolated, setting.off_spec) == (row["extrapolated"], row["off_spec"])


@pytest.fixture
def plant(small_plant):
    platctl.load_specs(small_plant, "specs.toml")
    return small_plant


def test_every_kind_of_start_has_the_figures_of_predict(plant):
    profile = platctl.open_profile(plant)
    for changes in ({}, CHANGES, {"C": 0.9}):
        setting = profile.at(changes)
        row = pl.DataFrame([setting.inputs | {"grade": profile.keys["grade"]}])
        assert_as_predicted(profile, setting, platctl.predict(plant, row).rows.row(0, named=True))
    assert "C" in setting.extrapolated
    assert setting.off_spec.startswith("C 0.9")

    waiting = platctl.predict_pending(plant).rows.filter(pl.col("filled").is_not_null())["heat"][0]
    ((tested, sample),) = query(
        plant,
        f"SELECT h.name, s.id FROM heat h JOIN sample s ON s.heat_id = h.id"
        f" WHERE h.name = '{profile.groundwork.starts.samples['heat'][0]}' LIMIT 1",
    )
    for heat in (waiting, tested):
        rows = platctl.predict(plant, heat=heat, model=1, changes=CHANGES).rows
        for row in rows.to_dicts():
            own = platctl.open_profile(plant, heat=heat, billet=row["billet"])
            assert_as_predicted(own, setting := own.at(CHANGES), row)
            assert ", ".join(setting.unknown) == (row["filled"] or "")
        least = platctl.predict(plant, heat=heat, model=1).rows["chance"].min()
        assert platctl.open_profile(plant, heat=heat).at().found.chance[0] == pytest.approx(
            least, abs=1e-3
        )

    own = platctl.open_profile(plant, sample_id=sample)
    setting = own.at()
    known = {name: None if name in setting.unknown else x for name, x in setting.inputs.items()}
    keys = own.steel.keys.select("heat", "billet", "sample", "grade", "time").row(0, named=True)
    row = platctl.predict(plant, pl.DataFrame([keys | known]), 1).rows.row(0, named=True)
    assert_as_predicted(own, setting, row)
    assert own.for_optimize == {"heat": tested, "sample": keys["sample"], "model": 1}


def test_curves_and_maps_are_the_settings_along_them(plant):
    profile = platctl.open_profile(plant)
    setting, ranges = profile.at(CHANGES), {"V": (0.05, 0.25), "C": (0.45, 0.9)}
    for curve in setting.curves(ranges, points=5):
        assert setting.inputs[curve.parameter] in curve.at
        for at, value in enumerate(curve.at.tolist()):
            there = profile.at(CHANGES | {curve.parameter: value}).found
            for name in ("value", "low", "high"):
                assert getattr(curve, name)[:, at] == pytest.approx(
                    getattr(there, name)[0], rel=5e-3
                )
            assert curve.chance[at] == pytest.approx(there.chance[0], abs=1e-3)
    assert curve.outside[-1]
    assert not curve.outside.all()

    found, corner = setting.map(ranges), profile.at({"V": 0.25, "C": 0.45})
    assert found.value[:, 0, -1] == pytest.approx(corner.found.value[0], rel=1e-5)
    assert found.chance[0, -1] == pytest.approx(corner.found.chance[0], abs=1e-3)
    assert found.outside[-1].all()
    assert found.off_spec[-1].all()
    assert not found.off_spec.all()
    assert profile.at({"V": 0.2}).cost - profile.at({"V": 0.1}).cost == pytest.approx(30)


def test_along_an_unknown_input_a_curve_is_for_steel_where_it_is_known(plant):
    heat = platctl.predict_pending(plant).rows.drop_nulls(["filled", "chance"])["heat"][0]
    profile = platctl.open_profile(plant, heat=heat)
    setting = profile.at()
    profile = profile.requiring(
        {"Rm": setting.found.value[0, profile.adviser.properties.index("Rm")]}, {}
    )
    setting = profile.at()
    blank = next(v.name for v in profile.inputs() if v.name in setting.unknown and not v.levels)
    ranges = {axis.name: (axis.low, axis.high) for axis in profile.axes([blank, "V"], [setting])}

    def assert_as_set(changes, value, chance):
        there = profile.at(changes).found
        assert (abs(value - there.value[0]) < 0.03 * (there.high - there.low)[0]).all()
        assert chance == pytest.approx(there.chance[0], abs=0.03)
        return (there.high - there.low)[0]

    for curve in setting.curves(ranges, points=9):
        for at in (0, 3, 7):
            changes = {curve.parameter: curve.at[at]}
            width = assert_as_set(changes, curve.value[:, at], curve.chance[at])
            assert (curve.high - curve.low)[:, at] == pytest.approx(width, rel=0.08)
    found = setting.map(ranges)
    across, up = (np.linspace(*ends, 25) for ends in ranges.values())
    for m, n in ((0, 24), (12, 5), (19, 13)):
        assert_as_set({blank: across[n], "V": up[m]}, found.value[:, m, n], found.chance[m, n])


def test_a_heat_whose_samples_differ_spans_them_until_that_is_set(tmp_path):
    store = platctl.open_store(tmp_path / "flat.db", create=True)
    table = flat_plant().with_columns(Rm=pl.col("Rm") + 20 * pl.col("speed"))
    platctl.ingest_frame(store, table, name="tests", heat="heat")
    request = platctl.Request(parameters=["C", "Mn", "speed"], properties=["Rm"])
    platctl.train(store, request, recipe="paper", settings={"epochs": 300, "hidden": 4})
    heat, least = table["heat"][0], table["Rm"][0]
    profile = platctl.open_profile(store, heat=heat).requiring({"Rm": least}, {})
    for changes, averaged in (({"Mn": 1.0}, ["speed"]), ({"speed": 15.0}, [])):
        rows = platctl.predict(store, heat=heat, changes=changes, require=f"Rm>={least}").rows
        assert_as_predicted(profile, setting := profile.at(changes), rows.row(0, named=True))
        assert setting.averaged == averaged
        for rough in (True, False):
            (curve,) = setting.curves({"C": (0.1, 0.9)}, rough=rough)
            at = curve.at.tolist().index(setting.inputs["C"])
            assert (curve.low[0, at], curve.chance[at]) == pytest.approx(
                (setting.found.low[0, 0], setting.found.chance[0]), rel=1e-4
            )


def test_what_cannot_be_profiled_is_refused(plant):
    profile = platctl.open_profile(plant)
    for code, call in (
        (Code.UNKNOWN_NAME, lambda: platctl.open_profile(plant, heat="nobody")),
        (Code.UNKNOWN_NAME, lambda: platctl.open_profile(plant, sample_id=10**6)),
        (Code.CONFLICTING_ARGUMENTS, lambda: platctl.open_profile(plant, grade="A", heat="H")),
        (Code.UNKNOWN_NAME, lambda: profile.at({"Xx": 1})),
        (Code.BAD_VALUES, lambda: profile.at({"C": 51})),
        (Code.CONFLICTING_ARGUMENTS, lambda: profile.requiring({"Rm": 2}, {"Rm": 1})),
        (Code.CONFLICTING_ARGUMENTS, lambda: profile.at().map({"C": (0.4, 0.5)})),
    ):
        with pytest.raises(platctl.PlatctlError) as raised:
            call()
        assert raised.value.code == code
