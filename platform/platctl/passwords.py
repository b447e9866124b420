"""Knowing a password in whatever a user typed, however mistyped, so that no message shows it."""

import re
from pathlib import Path

_KEY = r"(?:passw(?:or)?d|pwd|secret|token)\s*(?:=|%3D)\s*(?!\$\{\w+\})"
_QUOTED = r"""'(?:\\.|[^'\n])*'|"[^"\n]*"|\{(?:\}\}|[^}\n])*\}"""
_NO_EXAMPLE = r"(?!(?-i:PASSWORD|\$\{\w+\})@)"
# Oracle's USER/PASSWORD@SERVICE, unless it ends as a file's name does.
_ORACLE_USER = r"[^\W\d][\w$#]*/"
_ORACLE_PASSWORD = (
    r"[^\s/\\]+(?=@)(?!\S*\.(?:db|sqlite3?|[ct]sv|txt|xls[xm]?|html?|parquet|toml|onnx|json)\b)"
)
# Each keeps its first group, and hides the rest of what it matches.
_FORMS = (
    # ODBC, JDBC and .NET, where a value runs to the next semicolon
    rf"(;\s*\w*{_KEY})(?:{_QUOTED}|[^;\n]+)",
    # libpq, and a URL's query
    rf"({_KEY})(?:{_QUOTED}|\S+)",
    # SCHEME://USER:PASSWORD@, with any slashes; HOST:PORT/DATABASE is not that
    rf"(\b(?!sqlite)[a-z][\w+]+(?::[/\\]+|//)[^\s:/\\]*:){_NO_EXAMPLE}"
    r"(?!\s|\d+[/:][^\s@]*\s).+(?=@)",
    # USER:PASSWORD@ alone; a drive letter is no user
    rf"""((?<![^\s'"(=/\\])(?![a-z]:[/\\])[\w.@$-]+:){_NO_EXAMPLE}(?!//|\S*\*\*\*@)\S+(?=@)""",
    rf"""((?:(?<![^\s'"(=])|(?<=://)){_ORACLE_USER}){_NO_EXAMPLE}{_ORACLE_PASSWORD}""",
)
_CONNECTION = re.compile(
    r"""(?ix) ^\s*["']? (?:postgres|mysql|mariadb|mssql|oracle|sqlite|jdbc|odbc) [\w+]* (?::|//)
    | (?:^|[\s;?&"']) (?:host|hostaddr|port|dbname|user|password|service|sslmode
                       |server|database|data\ source|dsn|driver|uid|pwd) \s*=
    | :.*@"""
)
_SURELY_A_PATH = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")


def masked(text: str) -> str:
    """The text with `***` in place of each password in a URL or a connection string."""
    for form in _FORMS:
        text = re.sub(form, r"\1***", text, flags=re.IGNORECASE)
    return text


def meant_as_connection(text: str) -> bool:
    """Whether a text that is no URL names a database server rather than a file."""
    if re.match(_ORACLE_USER + _ORACLE_PASSWORD, text):
        return not Path(text).parent.is_dir()
    return not _SURELY_A_PATH.match(text) and bool(_CONNECTION.search(text))
