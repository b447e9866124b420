"""A request checks itself, and is stored as it always was."""

import json
from datetime import date, datetime

import numpy as np
import pytest
from pydantic import TypeAdapter

from platctl import Code, Request, UsageError

RELEASED = (
    '{"dimension": 140.0, "grade": null, "condition": "as rolled", "properties": ["A", "Rm"],'
    ' "since": "2024-03-01", "until": null, "parameters": ["C", "34"], "exclude": [],'
    ' "verification": 0.15, "split": "random", "seed": 0}'
)


@pytest.mark.parametrize(
    "change", [("", ""), ("140.0", "140"), ("0.15", "0"), ('["C", "34"]', '"all"')]
)
def test_a_stored_record_is_written_again_letter_for_letter(change):
    stored = RELEASED.replace(*change)
    for request in (
        Request.from_record(json.loads(stored)),
        TypeAdapter(Request).validate_json(stored),
    ):
        assert json.dumps(request.record()) == stored[:-1] + ', "keep": []}'


@pytest.mark.parametrize(
    "day", [date(2024, 3, 1), datetime(2024, 3, 1, 14, 30), "2024-03-01", "2024-03-01T14:30:00"]
)
def test_a_day_is_a_date_a_datetime_or_text(day):
    assert Request(until=day).record()["until"] == "2024-03-01"


def test_numpys_numbers_are_stored_as_plain_ones():
    given = Request(np.float32(140), parameters=np.int64(5), seed=np.int64(2))
    assert json.dumps(given.record()) == json.dumps(Request(140.0, parameters=5, seed=2).record())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("dimension", value) for value in ("wide", True, float("nan"))),
        *(("since", value) for value in ("1 March", 20240301, 0)),
        *(("parameters", value) for value in (0, 2.5, (), "", True, [1], None)),
        ("grade", 42),
        ("properties", 5),
        ("verification", 0.6),
        ("split", "grade"),
        ("seed", -1),
        ("dimensions", 140),
    ],
)
def test_a_wrong_value_is_a_usage_error_that_names_its_field(name, value):
    with pytest.raises(UsageError) as raised:
        Request(**{name: value})
    assert (raised.value.code, raised.value.argument) == (Code.INVALID_ARGUMENT, name)


def test_a_split_by_time_needs_heats_to_verify_on():
    with pytest.raises(UsageError) as raised:
        TypeAdapter(Request).validate_json('{"split": "time", "verification": 0}')
    assert raised.value.code == Code.CONFLICTING_ARGUMENTS


def test_a_record_opens_with_the_loose_values_that_the_release_let_through():
    record = json.loads(RELEASED) | {"verification": False, "since": "", "until": ""}
    request = Request.from_record(record)
    assert (request.verification, request.since, request.until) == (0, None, None)
