"""A query's time limit, and cancelling one, in both kinds of store."""

import time

import pytest

import platctl

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


def rows(store, query, **options):
    with platctl.run_query(store, query, **options) as answer:
        return answer.frame()


@pytest.mark.parametrize("column", ["count(*)", "i"], ids=["silent", "streaming"])
def test_an_endless_query_is_stopped(store, column):
    with pytest.raises(platctl.PlatctlError) as stopped:
        rows(store, ENDLESS.format(column), timeout=0.2)
    assert (stopped.value.code, stopped.value.argument) == ("query_timed_out", "timeout")
    assert rows(store, "SELECT 1 AS one").to_dicts() == [{"one": 1}]


def test_a_slow_reader_uses_up_none_of_the_time(store):
    with platctl.run_query(store, ENDLESS.format("i") + " LIMIT 5000", timeout=1) as answer:
        assert next(answer.rows) == (1,)
        time.sleep(1.1)
        assert answer.frame()["i"].to_list() == list(range(2, 5001))


def test_a_query_can_be_cancelled(store):
    def cancel(*_):
        raise platctl.Cancelled

    with pytest.raises(platctl.Cancelled):
        rows(store, ENDLESS.format("count(*)"), progress=cancel)


def test_an_empty_answer_keeps_its_columns(store):
    assert rows(store, "SELECT name, grade FROM heat").columns == ["name", "grade"]


def test_rows_that_are_asked_for_too_late_are_refused_with_the_remedy(store):
    with platctl.run_query(store, "SELECT 1") as answer:
        pass
    with pytest.raises(platctl.UsageError, match="inside the `with` block"):
        answer.frame()
