"""A source's URL: secrets filled in from the environment, and kept out of every message."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, quote_plus

from sqlalchemy import URL

from platctl.errors import Code, PlatctlError
from platctl.passwords import masked
from platctl.store.location import label, parsed_url

_VARIABLE = re.compile(r"\$\{(\w+)\}")
SECRET_KEY = re.compile(r"pass|pwd|secret|token|odbc_connect", re.IGNORECASE)
_LOGS_IN = re.compile(r"dblink|openrowset|opendatasource|identified\s+by", re.IGNORECASE)
# For a URL that names no driver: the one that platctl's extras install.
_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
    "oracle": "oracle+oracledb",
}


@dataclass(frozen=True)
class Address:
    url: URL = field(repr=False)

    @property
    def label(self) -> str:
        return label(self.url)

    def without_secrets(self, text: str) -> str:
        secrets = [str(self.url.password or "")]
        for key, values in self.url.normalized_query.items():
            for value in values if SECRET_KEY.search(key) else ():
                secrets += [value, *re.findall(r"(?i)(?:pwd|password)=\{?([^;}]+)", value)]
        for secret in filter(None, secrets):
            for form in (secret, quote(secret, safe=""), quote_plus(secret)):
                text = text.replace(form, "***")
        return text


def address_of(written: str, folder: Path) -> Address:
    """A relative SQLite path starts from `folder`."""

    def fill(found: re.Match[str]) -> str:
        value = _variable(found[1])
        before, after = written[: found.start()], written[found.end() :]
        # A password may hold any character, so it is escaped for its place in the URL.
        return (
            quote(value, safe="") if "://" in before and ("@" in after or "?" in before) else value
        )

    try:
        url = parsed_url(_VARIABLE.sub(fill, written))
    except UnicodeError:
        url = None
    if url is None or (url.host and "@" in (url.database or "")):
        raise PlatctlError(
            "The URL cannot be read.",
            "Write it as postgresql://USER:${PASSWORD}@HOST/DATABASE or sqlite:///FILE, with the"
            " password in the environment.",
            code=Code.SOURCE_UNREACHABLE,
        )
    if url.get_backend_name() == "sqlite":
        url = URL.create("sqlite", database=str(folder / Path(url.database or "").expanduser()))
    return Address(url.set(drivername=_DRIVERS.get(url.drivername, url.drivername)))


def _variable(name: str) -> str:
    if name not in os.environ:
        raise PlatctlError(
            f"The environment variable {name} is not set.",
            "Set it, and run again.",
            code=Code.SOURCE_UNREACHABLE,
            variable=name,
        )
    return os.environ[name]


def expand(text: str) -> str:
    return _VARIABLE.sub(lambda found: _variable(found[1]), text)


def query_to_keep(query: str) -> str:
    """A query that may hold another server's password is kept only as its digest."""
    if masked(query) == query and not _LOGS_IN.search(query):
        return query
    return f"sha256:{hashlib.sha256(query.encode()).hexdigest()}"


def holds_password(written: str) -> bool:
    bare = _VARIABLE.sub("", written)
    return bool(re.search(rf"(?i)://[^:/@]*:[^@]+@|[?&]\w*({SECRET_KEY.pattern})\w*=[^&]", bare))
