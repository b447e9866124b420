"""What a confined query may read and call. Whatever is not listed here is refused."""

from dataclasses import dataclass

from sqlalchemy import Connection, LargeBinary, inspect

from platctl import bundled
from platctl.errors import Code, PlatctlError
from platctl.store.tables import all_tables
from platctl.store.tables.tokens import token

MOST_ROWS = 10_000
MOST_COLUMNS = 300
MOST_LETTERS = 10_000  # in a value
MOST_LETTERS_IN_ALL = 10_000_000

# Of both databases. Each computes its result from its arguments, or from the clock or by chance.
_FUNCTIONS = """
    abs acos acosh asin asinh atan atan2 atanh cbrt ceil ceiling cos cosh cot degrees div exp floor
    gcd lcm ln log log10 log2 mod pi pow power radians random round sign sin sinh sqrt tan tanh
    trim_scale trunc width_bucket

    array_agg avg bool_and bool_or corr count covar_pop covar_samp every group_concat max median min
    mode percentile percentile_cont percentile_disc regr_avgx regr_avgy regr_count regr_intercept
    regr_r2 regr_slope regr_sxx regr_sxy regr_syy stddev stddev_pop stddev_samp string_agg sum total
    var_pop var_samp variance

    cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank
    row_number

    coalesce if ifnull iif likelihood likely nullif num_nonnulls num_nulls typeof unlikely

    ascii btrim char char_length character_length chr concat concat_ws format glob hex initcap instr
    left length like like_escape lower lpad ltrim md5 octet_length overlay position printf quote
    regexp_count regexp_like regexp_match regexp_matches regexp_replace regexp_split_to_array
    regexp_split_to_table regexp_substr repeat replace reverse right rpad rtrim similar_to_escape
    split_part starts_with strpos substr substring to_char to_number translate trim unicode upper

    age current_date current_time current_timestamp date date_bin date_part date_trunc datetime
    extract isfinite julianday justify_days justify_hours justify_interval make_date make_interval
    make_time make_timestamp now overlaps strftime time timediff timezone to_date to_timestamp
    unixepoch

    array_append array_cat array_length array_position array_remove array_to_string cardinality
    generate_series generate_subscripts string_to_array string_to_table unnest

    -> ->> json json_agg json_array json_array_elements json_array_elements_text json_array_length
    json_build_array json_build_object json_each json_each_text json_extract json_extract_path
    json_extract_path_text json_group_array json_group_object json_object json_object_agg
    json_object_keys json_quote json_type json_typeof json_valid jsonb_agg jsonb_array_elements
    jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each
    jsonb_each_text jsonb_extract_path jsonb_extract_path_text jsonb_object_agg jsonb_object_keys
    jsonb_typeof row_to_json to_json to_jsonb
"""
# PostgreSQL's. Others, such as regrole, read its catalogue when they are written out.
_TYPES = """
    bool bpchar bytea date float4 float8 int2 int4 int8 interval json jsonb numeric record text time
    timestamp timestamptz timetz unknown varchar
"""
TYPES = frozenset(_TYPES.split())
FUNCTIONS = frozenset(_FUNCTIONS.split()) | TYPES  # a cast is a function with its type's name


@dataclass(frozen=True)
class Relation:
    """A view with the `question` that it answers, or a table, which has none.

    `columns` leaves out those that hold files, such as a model's graph.
    """

    name: str
    question: str | None
    columns: tuple[str, ...]


def table_names() -> set[str]:
    """Users' own are not among them: a trigger or another program may put anything there."""
    return set(all_tables().tables) - {token.name}


def relations(connection: Connection) -> list[Relation]:
    stored = inspect(connection)
    views = [
        Relation(
            name,
            text.splitlines()[0].removeprefix("-- "),
            tuple(column["name"] for column in stored.get_columns(name)),
        )
        for name, text in bundled.sql_texts("views").items()
    ]
    tables = [
        Relation(t.name, None, tuple(c.name for c in t.c if not isinstance(c.type, LargeBinary)))
        for t in (all_tables().tables[name] for name in sorted(table_names()))
    ]
    return views + tables


def refusal(cause: str, remedy: str) -> PlatctlError:
    return PlatctlError(cause, remedy, code=Code.QUERY_FAILED, argument="query")


def cannot_read(name: str) -> PlatctlError:
    remedy = "It can read platctl's own views and tables, except the tokens."
    return refusal(f"A query here cannot read {name}.", remedy)


def cannot_use(what: str) -> PlatctlError:
    remedy = "It has the usual functions for numbers, statistics, text, times and JSON."
    return refusal(f"A query here cannot use {what}.", remedy)


def not_a_select() -> PlatctlError:
    return refusal("A query here can only read.", "Give one SELECT statement.")
