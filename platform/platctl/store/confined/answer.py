"""A confined query's answer, cut to a size that a server can hold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from platctl.plant.text import counted
from platctl.store.confined import sqlite
from platctl.store.confined.allowed import MOST_LETTERS, MOST_LETTERS_IN_ALL, MOST_ROWS

_VALUES_PER_FETCH = 2000
_LETTERS_OF_A_NUMBER = 10


@dataclass
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def from_sqlite(driver: Any, text: str) -> Answer:
    with sqlite.confined_cursor(driver, text) as cursor:
        return _cut([column[0] for column in cursor.description], cursor)


def from_postgresql(driver: Any, text: str, seconds: float) -> Answer:
    from platctl.store.confined import postgresql  # psycopg is slow to load

    with postgresql.confined_cursor(driver, text, seconds) as (columns, cursor):
        cursor.itersize = _VALUES_PER_FETCH // len(columns)
        return _cut(columns, cursor)


def _cut(columns: list[str], rows: Iterable[Sequence[object]]) -> Answer:
    answer, letters, shortened = Answer(columns), 0, 0
    for row in rows:
        if len(answer.rows) == MOST_ROWS or letters > MOST_LETTERS_IN_ALL:
            answer.notes.append(
                f"The answer was cut after its first {len(answer.rows):,} rows. Narrow it with"
                " WHERE, or sum it up with GROUP BY."
            )
            break
        answer.rows.append(values := tuple(_shortened(row)))
        letters += sum(len(v) if isinstance(v, str) else _LETTERS_OF_A_NUMBER for v in values)
        shortened += sum(isinstance(v, str) and len(v) > MOST_LETTERS for v in values)
    if shortened:
        answer.notes.append(
            f"The answer has {counted(shortened, 'value')} cut after {MOST_LETTERS:,} characters,"
            " and marked with “…”."
        )
    return answer


def _shortened(row: Sequence[object]) -> Iterator[object]:
    for value in row:
        if isinstance(value, bytes):
            yield f"({len(value)} bytes)"
        elif isinstance(value, str) and len(value) > MOST_LETTERS:
            yield f"{value[:MOST_LETTERS]}…"
        else:
            yield value
