"""Each use case keeps the rules of the API, with a model of either recipe."""

import inspect
import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest

import platctl
from fixtures.practice_cases import proposals, trials, trim, window  # noqa: F401
from fixtures.shared_state import no_setting_changes
from fixtures.use_cases import CASES, RECIPES, THREADS

FUNCTIONS = {
    name: function
    for name in platctl.__all__
    if inspect.isfunction(function := getattr(platctl, name))
    and function.__module__.startswith("platctl.api.")
}
ONE_RECIPE = pytest.mark.parametrize("works", ["committee"], indirect=True)
# These never look into a model, so a second recipe would tell nothing new.
WITHOUT_A_MODEL = """open_store upgrade_store back_up_store holds_simulated_data add_token
    revoke_token list_tokens list_relations named_queries query_text write_demo_plant
    remove_demo_plant ingest_frame ingest_file draft_mapping ingest_mapping preview_file list_loads
    show_load source_row undo_load figure_path load_specs edit_specs list_specs""".split()  # noqa: SIM905
# `test_threads.py` in tests/training and tests/report runs these costly ones in eight threads.
IN_THREADS_ELSEWHERE = ("train", "write_report")
# Threads share the same things with either recipe, except where they run or read its graph.
WITH_THE_PAPERS_GRAPH = ("predict", "influence", "explain", "audit", "export_model")
IN_THREADS = [
    *((name, "committee") for name in CASES if name not in IN_THREADS_ELSEWHERE),
    *((name, "paper") for name in WITH_THE_PAPERS_GRAPH),
]
# `train` with a committee is the case that is logged, below.
ALONE = [
    (name, recipe)
    for recipe in RECIPES
    for name in CASES
    if (name, recipe) not in [*IN_THREADS, ("train", "committee")] and name not in WITHOUT_A_MODEL
]


def taking(argument):
    return [n for n, f in FUNCTIONS.items() if argument in inspect.signature(f).parameters]


class Caught(Exception):
    pass


def arguments_of(name, works):
    """Those with which the case calls its function."""

    def catch(*positional, **named):
        raise Caught(inspect.signature(FUNCTIONS[name]).bind(*positional, **named).arguments)

    with pytest.raises(Caught) as caught:
        CASES[name](catch, works, 0)
    return caught.value.args[0]


def test_every_function_has_a_case():
    assert FUNCTIONS.keys() == CASES.keys()


@pytest.mark.parametrize(("name", "works"), ALONE, indirect=["works"])
def test_a_use_case_answers(name, works):
    CASES[name](FUNCTIONS[name], works, 0)


@pytest.mark.parametrize(("name", "works"), IN_THREADS, indirect=["works"])
def test_eight_threads_at_once_get_the_answer_of_one(name, works):
    start = Barrier(THREADS)

    def ask(turn):
        start.wait()
        return CASES[name](FUNCTIONS[name], works, turn)

    # Libraries set themselves up as they load, which the first call sees to.
    first = name in ("tune", "promote", "open_store", "upgrade_store")
    alone = None if first else CASES[name](FUNCTIONS[name], works, THREADS)
    with no_setting_changes(), ThreadPoolExecutor(THREADS) as threads:
        together = list(threads.map(ask, range(THREADS)))
    if first:
        alone = CASES[name](FUNCTIONS[name], works, THREADS)
    assert together == [alone] * THREADS


@ONE_RECIPE
@pytest.mark.parametrize("name", [name for name in taking("model") if name != "write_report"])
def test_a_model_is_its_id_its_name_its_record_or_itself(name, works):
    opened = platctl.open_model(works.store, "first")
    answers = [
        CASES[name](FUNCTIONS[name], replace(works, model=model), turn)
        for turn, model in enumerate([1, "first", opened.record, opened])
    ]
    assert answers == answers[:1] * 4


@pytest.mark.parametrize("works", ["paper"], indirect=True)
def test_what_needs_no_model_answers_where_none_is_the_default(works):
    review = platctl.review(works.store, save=False)
    chart = platctl.chart(works.store, "Rm", save=False)
    variance = platctl.variance(works.store, "Rm", save=False)
    assert review.is_quiet and len(chart.rows) and len(variance.rows)
    assert not (review.models or chart.models or variance.model_ids)
    for notes in review.unjudged, chart.notes, variance.notes:
        assert "Several models fit: 2 (second, paper), 1 (first, paper)." in " ".join(notes)


@ONE_RECIPE
def test_a_wrong_type_is_a_usage_error_that_names_its_argument(works):
    for name, function in FUNCTIONS.items():
        given = arguments_of(name, works)
        for argument in inspect.signature(function).parameters.keys() - {"options"}:
            for wrong in (object(), [object()], 1j):
                with pytest.raises(platctl.UsageError) as refused:
                    function(**given | {argument: wrong})
                found = name, refused.value.code, refused.value.argument
                assert found == (name, "invalid_argument", argument)


@ONE_RECIPE
def test_a_use_case_is_logged_and_prints_nothing(works, caplog, capfd):
    caplog.set_level(logging.INFO, "platctl")
    CASES["train"](platctl.train, works, 0)
    assert any(record.getMessage().startswith("train took") for record in caplog.records)
    assert capfd.readouterr() == ("", "")
