import io
import json

import numpy as np
import polars as pl
import pytest

from fixtures.plants import SMALL_PLANT
from platctl.api.models import open_model
from platctl.simulation.plant import simulate

PLANT = simulate(**SMALL_PLANT | {"corrupt": False, "seed": 5})


@pytest.fixture
def inputs(small_plant):
    names = [variable.name for variable in open_model(small_plant).predictor.model.inputs]
    return PLANT.flat(140).select("heat", "sample", *names).drop_nulls().head(6)


@pytest.fixture
def predict(platctl):
    def call(table, *options):
        table.write_csv("new.csv")
        return pl.DataFrame(
            json.loads(platctl("predict", "new.csv", "--format", "json", *options).out)
        )

    return call


def test_a_file_gets_the_models_own_numbers_in_order(small_plant, inputs, predict):
    expected = open_model(small_plant).predictor.predict(inputs.drop("heat", "sample").to_numpy())
    found = predict(inputs)
    assert found["heat", "sample"].equals(inputs["heat", "sample"])
    assert found["row"].to_list() == [2, 3, 4, 5, 6, 7]
    for suffix, values in (("", expected.value), ("_low", expected.low), ("_high", expected.high)):
        columns = [name + suffix for name in ("A", "Rm", "Rp", "HB", "Z")]
        assert found[columns].to_numpy() == pytest.approx(values, rel=1e-14)


def test_columns_match_by_name(inputs, predict):
    shuffled = inputs[inputs.columns[::-1]].with_columns(remark=pl.lit("150-200"))
    assert predict(shuffled).equals(predict(inputs))


def test_a_blank_is_drawn_and_its_row_says_so_and_is_less_sure(inputs, predict):
    known = predict(inputs)
    blank = predict(inputs.with_columns(inputs["V"].clone().scatter(2, None)))
    assert blank["filled"].to_list() == [None, None, "V", None, None, None]
    assert (blank["Rm_high"] - blank["Rm_low"])[2] > 1.2 * (known["Rm_high"] - known["Rm_low"])[2]
    assert blank["Rm_low"][2] < known["Rm"][2] < blank["Rm_high"][2]
    others = [0, 1, 3, 4, 5]
    assert blank["Rm"][others].to_list() == pytest.approx(known["Rm"][others].to_list())


def test_a_value_out_of_range_is_extrapolation(inputs, predict):
    found = predict(inputs.drop("C"), "--set", "c=0.9")
    assert found["extrapolation"].all()
    assert all("C" in names.split(", ") for names in found["extrapolated"])


def test_a_lower_level_gives_a_narrower_interval(inputs, predict):
    wide, narrow = predict(inputs), predict(inputs, "--level", 0.5)
    assert (wide["Rm_low"] < narrow["Rm_low"]).all()
    assert (narrow["Rm_high"] < wide["Rm_high"]).all()


def test_a_stored_heat_is_predicted_as_its_billets_in_a_file(small_plant, platctl, predict):
    plant = simulate(**SMALL_PLANT)
    billets = plant.billets.join(plant.heats, on="heat").filter(
        (pl.col("dimension") == 140).all().over("heat"),
        ~pl.col("heat").is_in(plant.corrupt["heat"].to_list()),
    )
    billets = billets.filter(heat=billets["heat"][0])
    result = platctl("predict", "--heat", billets["heat"][0], "--format", "csv")
    stored = pl.read_csv(io.StringIO(result.out))
    assert stored["billet"].to_list() == billets["billet"].to_list()
    assert stored["Rm"].to_numpy() == pytest.approx(predict(billets)["Rm"].to_numpy(), rel=1e-5)
    assert "Using model 1" in result.err


def test_billets_of_another_dimension_get_no_prediction(small_plant, platctl):
    sizes = (
        simulate(**SMALL_PLANT).billets.group_by("heat").agg(pl.col("dimension").unique().sort())
    )
    by_sizes = {tuple(dimensions): heat for heat, dimensions in sizes.iter_rows()}
    result = platctl("predict", "--heat", by_sizes[140, 180], "--format", "json")
    assert {row["dimension"] for row in json.loads(result.out)} == {140}
    assert "billets of 180 mm" in result.err
    for model in ([], ["--model", 1]):
        assert "180 mm" in platctl("predict", "--heat", by_sizes[180,], *model, status=1).err


def test_a_text_parameter_is_an_input_and_a_new_level_is_extrapolation(platctl, predict):
    rng = np.random.default_rng(0)
    line, a = rng.choice(["north", "south", "west"], 90), rng.random(90)
    rm = 900 + 80 * (line == "south") + 20 * a + rng.normal(0, 2, 90)
    pl.DataFrame({"line": line, "a": a, "Rm": rm}).write_csv("table.csv")
    platctl("ingest", "table.csv")
    platctl("train", "--steps", 200)
    found = predict(pl.DataFrame({"line": ["north", "south", "east"], "a": 0.5}))
    assert found["Rm"][:2].to_list() == pytest.approx([910, 990], abs=8)
    assert found["extrapolated"].to_list() == [None, None, "line"]


def test_a_files_rows_of_another_dimension_are_refused(inputs, predict, platctl):
    assert len(predict(inputs.with_columns(dimension=pl.Series([140, None] * 3)))) == 6
    inputs.with_columns(dimension=pl.Series([140, 180] * 3)).write_csv("new.csv")
    assert "row 3: the dimension is 180 mm" in platctl("predict", "new.csv", status=1).err


def test_a_mappings_names_for_grade_and_time_are_known(inputs, predict, platctl):
    grade, rows = PLANT.heats["grade"][0], inputs.drop("heat", "sample")
    plain = predict(rows.with_columns(grade=pl.lit(grade), cast_at=pl.lit("2040-01-01")))
    spaced = pl.lit(" ".join(grade.lower()))
    assert predict(rows.with_columns(STEEL_GRADE=spaced, CAST_AT=pl.lit("2040-01-01"))).equals(
        plain
    )
    assert "days later" in platctl("predict", "new.csv").err
