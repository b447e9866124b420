"""Knowing a password in whatever a user typed, however mistyped, so that no message shows it."""

import re

_KEY = r"(?:passw(?:or)?d|pwd|secret|token)\s*(?:=|%3D)\s*(?!\$\{\w+\})"
_QUOTED = r"""'(?:\\.|[^'\n])*'|"[^"\n]*"|\{(?:\}\}|[^}\n])*\}"""
_NO_EXAMPLE = r"(?!(?-i:PASSWORD|\$\{\w+\})@)"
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
)
_CONNECTION = re.compile(
    r"""(?ix) ^\s*["']? (?:postgres|mysql|mariadb|mssql|oracle|sqlite|jdbc|odbc) [\w+]* (?::|//)
    | (?:^|[\s;?&"']) (?:host|hostaddr|port|dbname|user|password|service|sslmode
                       |server|database|data\ source|dsn|driver|uid|pwd) \s*=
    | :.*@"""
)
_SURELY_A_PATH = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")


def masked(text: str) -> str:
    for form in _FORMS:
        text = re.sub(form, r"\1***", text, flags=re.IGNORECASE)
    return text


def meant_as_connection(text: str) -> bool:
    """Whether a text that is no URL names a database server rather than a file."""
    return not _SURELY_A_PATH.match(text) and bool(_CONNECTION.search(text))
