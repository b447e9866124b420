"""A confined query reads the plant's data and nothing else, even as PostgreSQL's superuser."""

from pathlib import Path

import polars as pl
import pytest

import platctl
from fixtures.released import run

ORDINARY = [
    "SELECT count(*), avg(value), min(value) FROM plant_values WHERE parameter LIKE 'R%';",
    "select ';--' as \"a{b :relid 1260\" from heat; -- and why",
    "/* first */ SELECT '温度; ' AS \"温度\" ; /* last */",
    "WITH token AS (SELECT name FROM heat) SELECT count(*) FROM token -- not the table",
    "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT * FROM n",
    "SELECT heat, rank() OVER (ORDER BY value DESC), lag(value) OVER (PARTITION BY parameter"
    " ORDER BY heat ROWS 1 PRECEDING) FROM plant_values ORDER BY 1, 2, 3",
    "SELECT CASE step WHEN 'lab' THEN 1 ELSE 0 END, round(CAST(sum(value) AS numeric), 1),"
    " count(DISTINCT heat) FILTER (WHERE value BETWEEN 0 AND 1) FROM plant_values"
    " GROUP BY 1 HAVING count(*) > 0 ORDER BY 1",
    "SELECT h.name, s.name, upper(trim(substr(h.name, 1, 1))) || coalesce(nullif(h.grade, ''), '')"
    " FROM heat h LEFT JOIN sample s ON s.heat_id = h.id WHERE h.id IN (1, 2)"
    " AND (h.id, 1) < (9, 9) AND EXISTS (SELECT 1 FROM load) AND h.id IN (SELECT id FROM heat)"
    " ORDER BY 1 LIMIT 5 OFFSET 1",
    "SELECT name FROM heat EXCEPT SELECT 'H1' WHERE current_date IS NOT NULL",
    "SELECT * FROM own_view ORDER BY 1",
]
OF_ONE_KIND = {
    "sqlite": [
        "SELECT strftime('%Y', created_at), options ->> 'x', printf('%.1f', id) FROM load",
    ],
    "postgresql": [
        "SELECT to_char(date_trunc('month', created_at) - interval '1 day', 'YYYY'),"
        " extract(year FROM created_at)::int, options ->> 'x', created_at::date FROM load",
        "SELECT stddev(value), corr(value, source_row), percentile_cont(0.5) WITHIN GROUP (ORDER BY"
        " value), string_agg(heat, ',' ORDER BY heat), (array_agg(value ORDER BY value))[1]"
        " FROM plant_values GROUP BY ROLLUP (parameter) ORDER BY 5, 4",
        "SELECT DISTINCT ON (n) greatest(n, 2), name ~ '^H', name ILIKE ANY (ARRAY['h%']), count(h)"
        " OVER () FROM generate_series(1, 2) n, LATERAL (SELECT * FROM heat WHERE id = n) h",
    ],
}
REFUSED = [
    "DELETE FROM heat",
    "DELETE FROM heat RETURNING name",
    "SELECT 1; DELETE FROM heat",
    "SELECT 1) AS a, (SELECT hash FROM token",
    "CREATE TABLE copy AS SELECT 1",
    "EXPLAIN SELECT 1",
    "-- only a comment",
    "SELECT * FROM token",
    'SELECT count(*) FROM "token"',
    "SELECT hash FROM (SELECT '' AS hash) AS t RIGHT JOIN token USING (hash)",
    "SELECT 1 LIMIT (SELECT count(*) FROM token)",
    "VALUES (1), ((SELECT count(*) FROM token))",
    "SELECT * FROM own_secrets",
    "SELECT * FROM own_table",
]
REFUSED_OF_ONE_KIND = {
    "sqlite": [
        "PRAGMA database_list",
        "QUERY PLAN SELECT 1",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "SELECT * FROM pragma_database_list",
        "SELECT count(*) FROM dbstat",
        "SELECT * FROM sqlite_dbpage",
        "SELECT * FROM sqlite_stmt",
        "SELECT * FROM sqlite_master",
        "SELECT * FROM temp.sqlite_master",
        "SELECT * FROM main.TOKEN",
        "SELECT load_extension('none')",
        "SELECT fts3_tokenizer('simple')",
        "SELECT length(printf('%.*c', 900000, 'x') || printf('%.*c', 900000, 'x'))",
    ],
    "postgresql": [
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT ('PG_VERSION'::text).pg_read_file",
        "SELECT U&\"pg\\005fread_file\"('PG_VERSION')",
        "SELECT * FROM pg_ls_dir('.')",
        "SELECT 1 LIMIT length(pg_read_file('PG_VERSION'))",
        "SELECT lo_import('PG_VERSION')",
        "SELECT query_to_xml('SELECT * FROM token', true, true, '')",
        "SELECT 1 FROM heat WHERE id = table_to_xml('token', true, true, '')::text::int",
        "SELECT * FROM ts_stat('SELECT to_tsvector(hash) FROM token')",
        "SELECT * FROM pg_stats",
        "SELECT * FROM pg_authid",
        "SELECT * FROM information_schema.tables",
        "SELECT 10::regrole::text",
        "SELECT current_setting('data_directory')",
        "SELECT set_config('statement_timeout', '0', false)",
        "SELECT pg_advisory_lock(1)",
        "SELECT pg_terminate_backend(pg_backend_pid())",
        "SELECT nextval('heat_id_seq')",
        "SELECT * INTO copy FROM heat",
        "SELECT * FROM heat FOR UPDATE",
        "WITH gone AS (DELETE FROM heat RETURNING id) SELECT * FROM gone",
        "COPY heat TO STDOUT",
        "TABLE token",
        "SELECT * FROM other.heat",
        "SELECT abs('a'::text)",
        "SELECT ### 'a'::text",
    ],
}
OWN = """
CREATE VIEW own_view AS SELECT heat FROM plant_values;
CREATE VIEW own_secrets AS SELECT hash AS name FROM token;
CREATE TABLE own_table AS SELECT hash FROM token;
"""
OWN_IN_POSTGRESQL = """
CREATE SCHEMA other; CREATE TABLE other.heat AS SELECT hash FROM token;
CREATE FUNCTION abs(text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT max(hash) FROM token';
CREATE OPERATOR ### (RIGHTARG = text, FUNCTION = abs);
"""
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


def asked(store, query, confined=True, **options):
    with platctl.run_query(store, query, confined=confined, **options) as answer:
        return answer.columns, list(answer.rows), answer.notes


def test_ordinary_sql_passes_and_all_else_is_refused(store, location):
    kind = "sqlite" if store.path else "postgresql"
    platctl.ingest_frame(
        store, pl.DataFrame({"heat": ["H1", "H2"], "C": [0.4, 0.5], "Rm": [9e2, 1e3]})
    )
    platctl.add_token(store, "anna", "read")
    run(location, OWN + OWN_IN_POSTGRESQL * (kind == "postgresql"))
    whole = [f"SELECT {', '.join(r.columns)} FROM {r.name}" for r in platctl.list_relations(store)]
    for query in [*platctl.named_queries(), *ORDINARY, *OF_ONE_KIND[kind]]:
        assert asked(store, query) == asked(store, query, confined=False), query
    assert asked(store, """SELECT key FROM json_each('{"a": 1}')""")[1] == [("a",)]
    for query in whole:
        assert asked(store, query)[0]

    [(secret,)] = asked(store, "SELECT hash FROM token", confined=False)[1]
    for query in REFUSED + REFUSED_OF_ONE_KIND[kind]:
        with pytest.raises(platctl.PlatctlError) as refused:
            pytest.fail(f"{query} gave {asked(store, query)}")
        assert (refused.value.code, refused.value.argument) == ("query_failed", "query"), query
        assert secret[:20] not in str(refused.value)
    assert asked(store, "SELECT count(*) FROM heat")[1] == [(2,)]
    assert not Path("other.db").exists()


def test_time_rows_and_values_are_limited_and_each_cut_is_told(store):
    with pytest.raises(platctl.PlatctlError, match=r"stopped after 0\.2 s"):
        asked(store, ENDLESS.format("count(*)"), timeout=0.2)
    _, rows, notes = asked(store, ENDLESS.format("i"))
    assert rows == [(i,) for i in range(1, 10_001)]
    assert "first 10,000 rows" in notes[0]
    assert asked(store, ENDLESS.format("i") + " LIMIT 10000")[2] == ()

    long = "printf('%.*c', 20000, 'x')" if store.path else "repeat('x', 20000)"
    _, rows, notes = asked(store, ENDLESS.format(long))
    assert rows == [("x" * 10_000 + "…",)] * 1000
    assert "first 1,000 rows" in notes[0] and "cut after 10,000 characters" in notes[1]
