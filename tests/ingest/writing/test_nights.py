"""Whatever people do at a source, the store matches it after every night."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from fixtures.ingest.nightly_plant import CLOCKS, EDITS, NightlyPlant, stored_values
from platctl.api.loading import ingest_mapping
from platctl.api.loads import undo_load
from platctl.store.schema.revisions import open_store


class Nights(RuleBasedStateMachine):
    def __init__(self, source_url, store):
        super().__init__()
        self.url, self.store = source_url, store

    @initialize(clocks=st.sampled_from([*CLOCKS]), seed=st.integers(0, 999))
    def first_night(self, clocks, seed):
        self.plant = NightlyPlant(self.url, clocks, seed)
        Path("plant.toml").write_text(self.plant.mapping())
        self.ingest()

    @rule(edits=st.permutations(EDITS), count=st.integers(3, len(EDITS)), undo=st.booleans())
    def night(self, edits, count, undo):
        before = stored_values(self.store)
        for kind in edits[:count]:
            self.plant.edit(kind)
        loads = self.ingest()
        if undo:
            for load in reversed(loads):
                undo_load(self.store, load)
            assert stored_values(self.store) == before
            self.ingest()

    def ingest(self):
        self.plant.publish()
        reports = ingest_mapping(self.store)
        assert stored_values(self.store) == self.plant.expected()
        return [report.id for report in reports if report.id]


def test_the_store_matches_its_source_after_every_night(tmp_path_factory, new_plant):
    def new_nights():
        return Nights(f"sqlite:///{tmp_path_factory.mktemp('nights')}/mill.db", new_plant().store)

    chosen = settings(
        max_examples=2,
        stateful_step_count=5,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(new_nights, settings=chosen)


@pytest.mark.parametrize("clocks", CLOCKS)
def test_postgresql_follows_and_undoes_every_kind_of_edit(clocks, postgres_url, postgres_store_url):
    nights = Nights(postgres_url, open_store(postgres_store_url))
    nights.first_night(clocks, seed=0)
    nights.night(EDITS, len(EDITS), undo=True)
