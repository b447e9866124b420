"""Users' own SQL, which can read the store and nothing more, for a limited time."""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

from platctl import bundled
from platctl.errors import Code, PlatctlError, UsageError, unknown_name
from platctl.plant.text import unused_name
from platctl.progress import Progress
from platctl.store.confined import answer as confined
from platctl.store.confined.allowed import refusal
from platctl.store.connection import Store
from platctl.store.waiting import awaited

if TYPE_CHECKING:
    import polars as pl

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_ROWS_PER_FETCH = 2000
_LONGEST_CAUSE = 300
_STORED_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}", re.ASCII)
_STORED_DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
DAY_COLUMNS = ("first_day", "last_day")  # how the names end of days that are stored as text
_USERS_TEXTS = ("heat", "billet", "sample", "grade", "condition", "name", "text_value", "cell")


@dataclass(frozen=True)
class QueryResult:
    """`rows` gives each row once, as a tuple, and only inside the `with` block.

    `notes` say what was cut from the answer of a confined query.
    """

    columns: list[str]
    rows: Iterator[tuple[Any, ...]]
    notes: tuple[str, ...] = ()

    def frame(self) -> "pl.DataFrame":
        """The rows that have not been taken yet, as one table."""
        import polars as pl  # a third of the time of a quick query

        return pl.DataFrame(
            list(self.rows), self.columns, orient="row", infer_schema_length=None, strict=False
        )


def with_times(name: str, values: Sequence[Any]) -> Sequence[Any]:
    """A column of an answer. SQLite gives its times as text, which their spelling gives away."""
    form = _STORED_DAY if name.endswith(DAY_COLUMNS) else _STORED_TIME
    spelled = (each is None or form.fullmatch(str(each)) for each in values)
    if name not in _USERS_TEXTS and all(spelled):
        with suppress(ValueError, TypeError):
            return [each and datetime.fromisoformat(each) for each in values]
    return values


def questions() -> dict[str, str]:
    """Each query in sql/queries, with the question that it answers."""
    texts = bundled.sql_texts("queries")
    return {name: text.splitlines()[0].removeprefix("-- ") for name, text in texts.items()}


def sql_of(query: str) -> str:
    if len(query.split()) > 1:
        return query
    name, known = query.strip().lower().replace("-", "_").removesuffix(".sql"), list(questions())
    if name not in known:
        raise unknown_name(f"There is no query named {query}.", name, known, argument="query")
    return bundled.sql_texts("queries")[name]


@contextmanager
def read_only(store: Store, text: str, seconds: float, progress: Progress) -> Iterator[QueryResult]:
    """Run one statement, and stream its rows."""
    with store.reading() as connection, ThreadPoolExecutor(1) as thread:
        driver: Any = connection.connection.driver_connection
        if store.path:
            # query_only still lets ATTACH and VACUUM INTO make files.
            driver.set_authorizer(
                lambda action, *_: 0 if action in _READING else sqlite3.SQLITE_DENY
            )
        # A server-side cursor takes one query and nothing else: no COMMIT; DROP, and no COPY.
        cursor = driver.cursor() if store.path else driver.cursor("answer")
        stop = driver.interrupt if store.path else driver.cancel_safe
        watch = _Stopwatch(thread, stop, seconds, progress)
        try:
            watch.run(cursor.execute, text)
            names = [column[0] for column in cursor.description or ()]
            batches = iter(lambda: watch.run(cursor.fetchmany, _ROWS_PER_FETCH), [])
            rows = (tuple(map(_plain, row)) for batch in batches for row in batch)
            yield QueryResult(_distinct(names), rows)
        except connection.dialect.loaded_dbapi.Error as error:
            raise PlatctlError(
                _cause(error),
                "Give one SELECT statement, since a query only reads;"
                " `platctl.named_queries()` lists the named ones.",
                code=Code.QUERY_FAILED,
                argument="query",
            ) from error
        finally:
            watch.ended = True
            cursor.close()
            if store.path:
                driver.set_authorizer(None)


@contextmanager
def read_confined(
    store: Store, text: str, seconds: float, progress: Progress
) -> Iterator[QueryResult]:
    """Check one statement against what is allowed, run it, and keep the start of its answer."""
    with store.reading() as connection, ThreadPoolExecutor(1) as thread:
        driver: Any = connection.connection.driver_connection
        if store.path:
            ask, stop = partial(confined.from_sqlite, driver), driver.interrupt
        else:
            ask = partial(confined.from_postgresql, driver, seconds=seconds)
            stop = driver.cancel_safe
        remedy = "Check its joins, or narrow it with WHERE."
        try:
            answer = _Stopwatch(thread, stop, seconds, progress, remedy).run(ask, text)
        except connection.dialect.loaded_dbapi.Error as error:
            raise refusal(_cause(error), "") from error
    yield QueryResult(_distinct(answer.columns), iter(answer.rows), tuple(answer.notes))


def _cause(error: Exception) -> str:
    """The database's message may repeat a whole value."""
    message = str(error).partition("\n")[0][:_LONGEST_CAUSE]
    return f"The query failed: {message.rstrip('.')}."


@dataclass
class _Stopwatch:
    """Counts the database's time, and not the time that the caller spends on the rows."""

    thread: ThreadPoolExecutor
    stop: Callable[[], None]
    seconds: float
    progress: Progress
    remedy: str = "Check its joins, ask for fewer rows, or allow more time with `timeout=`."
    spent: float = 0.0
    ended: bool = False

    def run(self, step: Callable[[Any], Any], argument: object) -> Any:
        if self.ended:
            remedy = "Take its rows inside the `with` block."
            raise UsageError("The query has ended.", remedy, code=Code.QUERY_FAILED)
        start = time.monotonic() - self.spent

        def meanwhile() -> None:
            self._count(start)
            self.progress("Running the query", 0, None)

        answer = awaited(self.thread.submit(step, argument), meanwhile, self.stop)
        self._count(start)
        return answer

    def _count(self, start: float) -> None:
        self.spent = time.monotonic() - start
        if self.spent > self.seconds:
            raise PlatctlError(
                f"The query was stopped after {self.seconds:g} s.",
                self.remedy,
                code=Code.QUERY_TIMED_OUT,
                argument="timeout",
            )


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return f"({len(value)} bytes)"
    return float(value) if isinstance(value, Decimal) else value


def _distinct(names: list[str]) -> list[str]:
    """A JSON record would keep only one of two columns with the same name."""
    distinct: list[str] = []
    for name in names:
        distinct.append(unused_name(name, distinct))
    return distinct
