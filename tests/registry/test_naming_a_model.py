"""`model` is an ID, a name, a listed model or an opened one. The made-up plant has no heats."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import platctl
from fixtures.flat_plant import flat_plant
from fixtures.plants import SMALLEST
from platctl import Cancelled, Code, PlatctlError, Request, UsageError


def trained(folder, *names, seed=0):
    flat_plant(20).drop("heat").write_csv(folder / "tests.csv")
    platctl.ingest_file(folder / "plant.db", folder / "tests.csv")
    store = platctl.open_store(folder / "plant.db")
    for number, name in enumerate(names, seed):
        platctl.train(store, Request(seed=number), settings=SMALLEST | {"steps": 10}, name=name)
    return store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    # Python would read the second name as the number 1.
    return trained(tmp_path_factory.mktemp("plant"), "<b>", "0_1")


def test_every_way_to_name_a_model_gives_the_same_answers_from_eight_threads(store):
    opened = platctl.open_model(store, 2)
    ways = [2, "2", "0_1", platctl.list_models(store)[1], opened, None, 2, "0_1"]

    def answers(number):
        model, path = ways[number], Path(f"{number}.onnx")
        return (
            platctl.open_model(store, model).record.id,
            platctl.model_accuracy(store, model).rows(),
            platctl.accuracy_verdicts(store, model),
            platctl.suspects(store, model).rows(),
            json.loads(platctl.export_model(model, path, store=store).read_text("utf-8")),
            platctl.promote(store, model or 2).id,
            platctl.audit(store, model or 2).rows(),
            platctl.show_dataset(store).funnel.rows(),
        )

    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(answers, range(8))
    assert first[0] == 2
    assert others == [first] * 7
    assert platctl.model_history(store)["event"].to_list().count("promoted") == 1
    assert platctl.export_model(opened, "alone.onnx").read_bytes() == Path("0.json").read_bytes()
    for unopened in (2, "0_1", opened.record, None):
        with pytest.raises(UsageError) as raised:
            platctl.export_model(unopened, "never.onnx")
        assert raised.value.argument == "store"
    with pytest.raises(PlatctlError) as raised:
        platctl.open_model(store, "second")
    assert (raised.value.code, raised.value.candidates) == (Code.UNKNOWN_NAME, (2, 1))


def test_a_model_of_another_store_is_refused(store, tmp_path):
    other = platctl.open_model(trained(tmp_path, None, seed=5))
    for use in (
        *(platctl.open_model, platctl.model_accuracy, platctl.accuracy_verdicts),
        *(platctl.suspects, platctl.promote, platctl.audit),
        lambda store, model: platctl.export_model(model, "model.onnx", store=store),
    ):
        with pytest.raises(PlatctlError, match="of another store"):
            use(store, other)


def test_an_audit_reads_the_store_and_not_the_opened_model(store):
    opened = platctl.open_model(store)
    opened.predictor.predict = None
    try:
        assert set(platctl.audit(store, opened)["status"]) == {"ok"}
    finally:
        del opened.predictor.predict


def test_a_cancelled_audit_stores_nothing(store):
    def findings():
        with platctl.run_query(store, "SELECT * FROM audit_result") as answer:
            return len(answer.frame())

    def stop(task, done, total):
        if (task, done) == ("Auditing", 1):
            raise Cancelled

    before = findings()
    with pytest.raises(Cancelled):
        platctl.audit(store, progress=stop)
    assert findings() == before


def test_results_show_as_tables_with_users_text_escaped(store):
    models, opened = platctl.list_models(store), platctl.open_model(store, 1)
    for result in (models, models[0], opened):
        assert "&lt;b&gt;" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
    for result in (opened, platctl.show_dataset(store), platctl.accuracy_verdicts(store)):
        assert "<table" in result._repr_html_()
