"""Promotions that were stored when a dimension had one production model, whatever its condition."""

from datetime import datetime

import pytest
from alembic import command
from sqlalchemy import column, insert, table

from platctl.api.models import list_models
from platctl.api.production import rollback
from platctl.api.queries import run_query
from platctl.datasets.request import Request
from platctl.store.connection import Store
from platctl.store.location import store_url
from platctl.store.schema.revisions import alembic_config, revisions, upgrade
from platctl.store.tables.datasets import dataset
from platctl.store.tables.models import model

# Models 1 to 4: dimension, condition, grade.
STEELS = [(140, "as rolled", None), (140, "QT", None), (140, "QT", "G"), (None, None, None)]
EVENTS = table("model_event", *map(column, ("created_at", "model_id", "event")))


def upgraded(location, events):
    """The models have no weights, since choosing reads none."""
    store = Store(store_url(location))
    command.upgrade(alembic_config(store), revisions()[0])
    data = dict.fromkeys(("samples", "inputs", "results", "marks"), b"")
    data |= {"request": Request().record(), "grouping": "", "layout": {}, "digest": ""}
    fit = {name: {} for name in ("settings", "choices", "versions", "description")}
    fit |= {"recipe": "committee", "seed": 0, "digest": "", "graph": b""}
    with store.writing() as connection:
        for key, (dimension, condition, grade) in enumerate(STEELS, 1):
            steel = {"dimension": dimension, "condition": condition, "grade": grade}
            connection.execute(insert(dataset).values(simulated=True, last_load_id=0), data | steel)
            connection.execute(insert(model).values(dataset_id=key), fit)
        for key, event in [*((key, "registered") for key in range(1, 5)), *events]:
            connection.execute(insert(EVENTS).values((datetime(2025, 1, 1), key, event)))
    upgrade(store)
    return store


def in_production(store):
    marked = {record.id for record in list_models(store) if record.production}
    with run_query(store, "production_models") as answer:
        assert {row[1] for row in answer.rows} == marked
    return marked


@pytest.mark.parametrize(
    ("last", "standing"), [([], {3, 4}), ([(2, "rolled_back")], {2, 4})], ids=["kept", "undone"]
)
def test_the_same_models_are_in_production_and_roll_back_as_they_would_have(
    location, last, standing
):
    store = upgraded(location, [(key, "promoted") for key in (1, 4, 2, 3)] + last)
    assert in_production(store) == standing
    expected = [1] if last else [2, 1]
    assert [rollback(store, 140).id for _ in expected] == expected
    assert in_production(store) == {1, 4}
