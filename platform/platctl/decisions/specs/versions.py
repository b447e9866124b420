"""One version of the specifications, among the others."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from platctl.decisions.specs.adding import differing
from platctl.decisions.specs.entries import entries_in, in_words
from platctl.errors import Code, PlatctlError, listing
from platctl.ingest.plans.specs_checks import limitable
from platctl.ingest.plans.specs_file import specs_text
from platctl.plant.formulas import BUILT_IN
from platctl.plant.specs import Specs
from platctl.store.connection import Connection
from platctl.store.plant import specs as stored
from platctl.store.plant.current_values import read_parameters, read_properties

_CHANGES = dict.fromkeys(("kind", "grade", "condition", "name", "before", "after", "band"), str)


@dataclass(frozen=True, eq=False)
class SpecsVersion:
    """One version of the limits, prices, formulas and additions.

    Attributes:
        number: It is 0 until a version is stored.
        versions: All of them, newest first: version, created_at, source, author.
        entries: The table of `list_specs`.
        changes: What differs from the version before it: kind, grade, condition, name, in words
            `before` and `after`, and the `band`.
        units: By kind of entry, the unit of each name that such an entry can have.
        built_in: The formulas that need no entry.
    """

    number: int
    versions: pl.DataFrame
    entries: pl.DataFrame
    changes: pl.DataFrame
    units: dict[str, dict[str, str | None]]
    built_in: dict[str, str]
    _specs: Specs

    @property
    def is_in_force(self) -> bool:
        return self.versions.is_empty() or self.number == self.versions["version"][0]

    @property
    def band_parameters(self) -> list[str]:
        """Those that pick a limit, so that a prediction needs them though its model may not."""
        return sorted(self._specs.band_parameters)

    @cached_property
    def text(self) -> str:
        """A TOML file, which `load_specs` reads back as exactly these entries."""
        return specs_text(self._specs)


def version_of(connection: Connection, version: int | None) -> SpecsVersion:
    versions = check_version(connection, version)
    number = version or max(versions, default=0)
    specs = stored.read_specs(connection, number)
    earlier = max((each for each in versions if each < number), default=0)
    before, after = entries_in(stored.read_specs(connection, earlier)), entries_in(specs)
    changes = [
        (*place[:4], *(in_words(of.get(place)) for of in (before, after)), str(place.band) or None)
        for place in differing(before, after)
    ]
    parameters = read_parameters(connection).values()
    quantities = {
        "composition": limitable(parameters, specs.formulas),
        "property": read_properties(connection).values(),
        "price": parameters,
    }
    return SpecsVersion(
        number,
        stored.version_list(connection),
        stored.read_entries(connection, number),
        pl.DataFrame(changes, _CHANGES, orient="row"),
        {kind: {q.name: q.unit for q in of if not q.is_text} for kind, of in quantities.items()},
        dict(BUILT_IN),
        specs,
    )


def entries_of(connection: Connection, version: int | None) -> pl.DataFrame:
    versions = check_version(connection, version)
    return stored.read_entries(connection, version or max(versions, default=None))


def check_version(
    connection: Connection, version: int | None, argument: str = "version"
) -> list[int]:
    """Returns all that there are."""
    versions = stored.versions(connection)
    if version is not None and version not in versions:
        raise PlatctlError(
            f"There is no version {version} of the specifications.",
            f"Choose from {listing(versions)}." if versions else "None is loaded.",
            code=Code.UNKNOWN_NAME,
            argument=argument,
            candidates=versions,
        )
    return versions
