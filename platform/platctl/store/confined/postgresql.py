"""Confining a query on PostgreSQL, whatever its user may do, by the server's own parse tree.

The tree names each table, function and type by its number, however the text spelled it, and is
made without running anything. A plan would not do: planning calls functions, and EXPLAIN leaves
out what stands in LIMIT or VALUES.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.errors import Diagnostic, error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

from platctl.store.confined import allowed

_Connection = psycopg.Connection[tuple[Any, ...]]

# A kind of node that a later version adds is refused until it is known to be harmless.
_NODES = """
    AGGREF ALIAS ARRAY ARRAYCOERCEEXPR ARRAYEXPR BOOLEANTEST BOOLEXPR CASE CASEEXPR CASETESTEXPR
    CASEWHEN COALESCE COALESCEEXPR COERCEVIAIO COLLATE COLLATEEXPR COMMONTABLEEXPR CONST
    CTECYCLECLAUSE CTESEARCHCLAUSE DISTINCTEXPR FIELDSELECT FROMEXPR FUNCEXPR GROUPINGFUNC
    GROUPINGSET JOINEXPR MINMAX MINMAXEXPR NAMEDARGEXPR NULLIFEXPR NULLTEST OPEXPR PARAM QUERY
    RANGETBLENTRY RANGETBLFUNCTION RANGETBLREF RELABELTYPE ROW ROWCOMPARE ROWCOMPAREEXPR ROWEXPR RTE
    RTEPERMISSIONINFO SCALARARRAYOPEXPR SETOPERATIONSTMT SORTGROUPCLAUSE SQLVALUEFUNCTION SUBLINK
    SUBSCRIPTINGREF TARGETENTRY VAR WHEN WINDOWCLAUSE WINDOWFUNC WINDOWFUNCRUNCONDITION
"""
_SELECT = 1
_FIRST_ADDED = 16384  # what PostgreSQL brings itself has lower numbers
_RELATIONS = """
SELECT c.oid, c.relname, c.relkind, n.nspname = current_schema(), r.ev_action::text
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_rewrite r ON r.ev_class = c.oid AND r.rulename = '_RETURN'
WHERE c.oid = ANY(%s::oid[])
"""
_FUNCTIONS = "SELECT oid, proname FROM pg_proc WHERE oid = ANY(%s::oid[])"
_TYPES = "SELECT oid, ltrim(typname, '_') FROM pg_type WHERE oid = ANY(%s::oid[])"
# These have a fixed size, and bytes are only counted. Any other value comes as text, and cut.
_CASTS = {
    **dict.fromkeys(["bool", "int2", "int4", "int8", "float4", "float8"], "{}"),
    **dict.fromkeys(["date", "timestamp", "timestamptz"], "{}"),
    "numeric": "{}::float8",
    "bytea": "'(' || octet_length({}) || ' bytes)'",
}
_AS_TEXT = f"left({{}}::text, {allowed.MOST_LETTERS + 1})"


@contextmanager
def confined_cursor(
    connection: _Connection, text: str, seconds: float
) -> Iterator[tuple[list[str], psycopg.ServerCursor[tuple[Any, ...]]]]:
    """The names of the columns, and the rows. The connection is in a read-only transaction."""
    # So that the query also ends where the program that waits for it is killed.
    connection.execute(f"SET LOCAL statement_timeout = {int(min(seconds + 5, 86_400) * 1000)}")
    encoding = connection.info.encoding
    statement = text.encode(encoding)
    tree = _parse_tree(connection, statement)
    answer = _checked(connection.pgconn.describe_prepared(b""))
    _check(connection, tree, set())
    if not 0 < answer.nfields <= allowed.MOST_COLUMNS:
        cause = f"The query has {answer.nfields} columns."
        raise allowed.refusal(cause, f"Ask for 1 to {allowed.MOST_COLUMNS}.")
    columns = range(answer.nfields)
    kinds = (connection.adapters.types.get(answer.ftype(at)) for at in columns)
    casts = [
        _CASTS.get(kind.name, _AS_TEXT) if kind and kind.oid == answer.ftype(at) else _AS_TEXT
        for at, kind in enumerate(kinds)
    ]
    values = ", ".join(cast.format(f"c{at}") for at, cast in enumerate(casts))
    names = ", ".join(f"c{at}" for at in columns)
    with connection.cursor("answer") as cursor:
        inner = _without_ending(statement, tree).decode(encoding)
        cursor.execute(f"SELECT {values} FROM (\n{inner}\n) AS answer ({names})")
        yield [(answer.fname(at) or b"").decode(encoding) for at in columns], cursor


def _parse_tree(connection: _Connection, statement: bytes) -> str:
    """The server tells it to a client that asks. It takes one statement, and no second."""
    trees: list[str] = []

    def hear(notice: Diagnostic) -> None:
        if notice.message_primary == "parse tree:":
            trees.append(notice.message_detail or "")

    connection.execute(
        "SET LOCAL client_min_messages = log; SET LOCAL debug_pretty_print = off;"
        " SET LOCAL debug_print_parse = on"
    )
    connection.add_notice_handler(hear)
    try:
        _checked(connection.pgconn.prepare(b"", statement))
    finally:
        connection.remove_notice_handler(hear)
    if len(trees) != 1:
        raise allowed.not_a_select()
    return trees[0]


def _checked(result: PGresult) -> PGresult:
    if result.status != ExecStatus.COMMAND_OK:
        raise error_from_result(result)
    return result


def _check(connection: _Connection, tree: str, seen: set[int]) -> None:
    """A name in the tree has its spaces and braces escaped, and a constant is a list of bytes."""
    connection.execute("SET LOCAL debug_print_parse = off")
    if _numbers(tree, "commandType") != [_SELECT]:
        raise allowed.not_a_select()
    if unknown := set(re.findall(r"(?<!\\)\{([A-Z_]+)", tree)) - set(_NODES.split()):
        raise allowed.cannot_use(f"the construct {min(unknown)}")
    if max(_numbers(tree, "opno|opfuncid|sortop|eqop"), default=0) >= _FIRST_ADDED:
        raise allowed.cannot_use("an operator that was added to the database")
    for kind, query, fields, names in (
        ("function", _FUNCTIONS, "funcid|aggfnoid|winfnoid", allowed.FUNCTIONS),
        ("type", _TYPES, "consttype|resulttype|funcresulttype", allowed.TYPES),
    ):
        for number, name in connection.execute(query, [_numbers(tree, fields)]):
            if number >= _FIRST_ADDED or name not in names:
                raise allowed.cannot_use(f"the {kind} {name}")
    found = connection.execute(_RELATIONS, [_numbers(tree, "relid")]).fetchall()
    for number, name, kind, is_beside_ours, view in found:
        if not is_beside_ours or not (kind == "v" or name in allowed.table_names()):
            raise allowed.cannot_read(name)
        if kind == "v" and number not in seen:
            seen.add(number)
            _check(connection, view, seen)


def _numbers(tree: str, fields: str) -> list[int]:
    return sorted({int(number) for number in re.findall(rf":(?:{fields})\s+(\d+)", tree)})


def _without_ending(statement: bytes, tree: str) -> bytes:
    """Without the semicolon, and a comment after it. The tree ends with the statement's length."""
    place = re.search(r":stmt_location\s+(\d+)\s+:stmt_len\s+([1-9]\d*)\}\s*$", tree)
    if place and statement[(end := int(place[1]) + int(place[2])) :].lstrip().startswith(b";"):
        statement = statement[:end]
    return statement.rstrip(b"; \t\r\n")
