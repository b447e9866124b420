"""Which of several models for the same steel is used, in a made-up plant."""

from datetime import date, timedelta

import polars as pl
import pytest

from fixtures.flat_plant import flat_plant
from fixtures.plants import SMALLEST
from platctl.api.loading import ingest_file
from platctl.api.models import list_models, open_model
from platctl.api.predicting import predict_file, predict_heat
from platctl.api.production import promote, rollback
from platctl.api.stores import open_store
from platctl.api.training import Request, train
from platctl.errors import PlatctlError, UsageError

START = date(2024, 1, 1)


def load(heats):
    """A heat a day, in turn of grades A, B and C."""
    rows = range(2 * heats)
    table = flat_plant(60).head(2 * heats).select("heat", "C", "Mn", "Rm", "Rp")
    table.with_columns(
        sample=pl.Series(map(str, rows)),
        grade=pl.Series("ABC"[row // 2 % 3] for row in rows),
        cast=pl.Series(START + timedelta(row // 2) for row in rows),
    ).write_csv("lab.csv")
    ingest_file("plant.db", "lab.csv", time="cast")
    return open_store()


def fit(store, **request):
    return train(store, Request(**request), settings=SMALLEST | {"steps": 10}).model.record.id


def quick_fit(store, **request):
    trained = train(store, Request(**request), recipe="paper", settings={"epochs": 300})
    return trained.model.record.id


def test_a_back_test_or_a_model_of_one_property_does_not_become_the_default(platctl):
    store = load(20)
    full = fit(store)
    printed = platctl("train", "--until", START + timedelta(14), "--steps=10").err
    assert f"Model {full} (committee) stays the default" in printed
    fit(store, properties=("Rm",))
    assert open_model(store).record.id == full
    assert predict_heat(store, "H1").rows["model_id"].to_list() == [full]
    assert promote(store, 2).id == open_model(store).record.id


def test_a_model_that_has_seen_as_much_takes_over():
    fit(load(15))
    store = load(30)
    later = fit(store, until=START + timedelta(24))
    assert open_model(store).record.id == later
    recent = fit(store, since=START + timedelta(10))
    assert open_model(store).record.id == recent
    verified_on_the_newest = fit(store, split="time")
    assert open_model(store).record.id == verified_on_the_newest


def test_a_narrow_committee_does_not_displace_a_full_model_of_the_papers_recipe():
    store = load(15)
    full = quick_fit(store)
    fit(store, properties=("Rp",))
    assert open_model(store).record.id == full


def models_used(store):
    return predict_file(store, None, "lab.csv").rows["model_id"].to_list()[:6:2]


def test_a_promoted_model_of_one_grade_serves_that_grade_alone():
    store = load(45)
    general, special = quick_fit(store), quick_fit(store, grade="B")
    assert models_used(store) == [general] * 3
    promote(store, special)
    assert models_used(store) == [general, special, general]
    assert [predict_heat(store, h).models[0].id for h in ("H0", "H1")] == [general, special]
    assert open_model(store).record.id == special
    promote(store, general)
    assert models_used(store) == [general, special, general]
    assert open_model(store).record.id == general
    assert rollback(store, grade="b").id == general
    assert [record.production for record in list_models(store)] == [True, False]
    with pytest.raises(PlatctlError, match=f"before model {general}"):
        rollback(store)


def test_without_a_model_of_all_grades_each_grade_takes_its_own():
    store = load(45)
    first, second = quick_fit(store, grade="A"), quick_fit(store, grade="B")
    assert [predict_heat(store, h).models[0].id for h in ("H0", "H1")] == [first, second]
    with pytest.raises(PlatctlError, match="no model for grade C"):
        predict_heat(store, "H2")
    with pytest.raises(UsageError, match="`model=`"):
        open_model(store)
    named = predict_heat(store, "H2", model=first).rows
    assert "grade" in named["extrapolated"][0]
