"""Errors carry a stable code, and the fields that a front end words its own remedy from."""

import ast
import pickle
from pathlib import Path

import pytest

import platctl
from fixtures.use_cases import LATER, ROLES, WAITING

# Programs rely on these. Add to the list, and never take from it.
PROMISED = """
    invalid_argument conflicting_arguments unknown_name ambiguous name_taken no_store
    store_outdated store_too_new store_busy store_failed damaged_record query_failed
    query_timed_out cannot_write unreadable_file source_unreachable sources_failed invalid_mapping
    invalid_specs too_large unclear_notation column_conflict bad_values duplicate_data
    suspicious_change reused_heats cannot_undo not_enough_data training_diverged no_model
    not_an_input no_skill infeasible other not_signed_in not_allowed foreign_request
    changed_meanwhile too_many_jobs
"""


def test_the_codes_are_those_that_were_promised():
    assert set(platctl.Code) == set(PROMISED.split())


def test_every_error_of_the_library_is_given_its_code():
    made = [
        (path.name, call.lineno, {word.arg for word in call.keywords})
        for path in Path(platctl.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", None) in ("PlatctlError", "UsageError")
    ]
    assert len(made) > 100
    assert [place for *place, given in made if "code" not in given] == []


@pytest.mark.parametrize("works", ["paper"], indirect=True)
def test_an_error_names_its_argument_and_the_candidates(works):
    asked = [
        (lambda: platctl.sweep(works.store, 1, "C", "Rn"), "unknown_name", "property", ["Rm"]),
        (lambda: platctl.predict(works.store, WAITING, level=90), "invalid_argument", "level", []),
        (lambda: platctl.open_model(works.store, "third"), "unknown_name", "model", None),
        (lambda: platctl.open_model(works.store), "ambiguous", "model", None),
        (lambda: platctl.open_store("none.db"), "no_store", "location", []),
    ]
    for ask, code, argument, candidates in asked:
        with pytest.raises(platctl.PlatctlError) as refused:
            ask()
        error = pickle.loads(pickle.dumps(refused.value))
        assert (error.code, error.argument) == (code, argument)
        assert str(error) == f"{error.cause} {error.remedy}"
        if candidates is None:
            opened = {platctl.open_model(works.store, one).record.id for one in error.candidates}
            assert opened == {1, 2}
        else:
            assert list(error.candidates) == candidates


@pytest.mark.parametrize("works", ["paper"], indirect=True)
def test_true_is_not_one_percent_of_carbon(works):
    with pytest.raises(platctl.UsageError, match="C is set to 'True'"):
        platctl.predict(works.store, WAITING, 1, changes={"C": True})
    rows = [{"C": carbon, "Mn": 0.8, "speed": 15} for carbon in (0.5, True, 0.4)]
    found = platctl.predict(works.store, **vars(platctl.PredictRequest(frame=rows, model=1)))
    assert found.rows["filled"].to_list() == [None, "C", None]
    assert "not a number" in " ".join(found.notes)


@pytest.mark.parametrize("works", ["paper"], indirect=True)
def test_a_sweep_is_kept_under_no_other_model_even_of_the_same_id(works):
    found = platctl.sweep(works.store, 1, "C", "Rm")
    with pytest.raises(platctl.UsageError, match="Model 1 gave this result, and not model 2"):
        platctl.save_sweep(works.store, 2, found)
    platctl.ingest_frame("other.db", LATER, **ROLES)
    other = platctl.open_store("other.db")
    platctl.train(other, **works.how)
    with pytest.raises(platctl.PlatctlError, match="of another store"):
        platctl.save_sweep(other, 1, found)
