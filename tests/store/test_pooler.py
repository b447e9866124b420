"""A PostgreSQL store behind PgBouncer, which hands one connection to client after client."""

import psycopg
import pytest

from fixtures.flat_plant import flat_plant
from fixtures.servers import behind_pgbouncer
from platctl.api.loading import ingest_file
from platctl.api.models import list_models
from platctl.api.stores import open_store
from platctl.api.tuning import tune


@pytest.mark.parametrize("mode", ["transaction", "session"])
def test_tune_works_and_leaves_nothing_to_the_next_client(postgres_url, mode):
    flat_plant(60).write_csv("plant.csv")
    with behind_pgbouncer(postgres_url, mode) as url:
        ingest_file(url, "plant.csv")
        store = open_store(url)
        tuned = tune(store, recipe="paper", trials=3, settings={"epochs": 6}, jobs=1)
        assert (len(tuned.trials), len(list_models(store))) == (3, 1)
        with psycopg.connect(url) as one, psycopg.connect(url) as two, psycopg.connect(url) as last:
            state = "SELECT current_schema(), count(*) FROM pg_prepared_statements"
            assert {c.execute(state).fetchone() for c in (one, two, last)} == {("public", 0)}
            assert one.execute("SELECT count(*) FROM platctl_optuna.trials").fetchone() == (3,)


def test_a_pooler_without_transactions_is_named(postgres_url, platctl):
    with behind_pgbouncer(postgres_url, "statement") as url:
        assert "PgBouncer's pool_mode" in platctl("--db", url, "db", "upgrade", status=1).err
