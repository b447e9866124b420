"""Writes a simulated plant as the databases of four systems, with the mapping that joins them."""

from datetime import datetime
from pathlib import Path

import polars as pl

from platctl.errors import Code, PlatctlError
from platctl.files import write_whole
from platctl.plant.quantities import Step
from platctl.simulation.grades import SPECS_HEADER, specs_toml
from platctl.simulation.plant import SimulatedPlant
from platctl.simulation.sources import SOURCES, Source, SourceColumn
from platctl.store.plant.simulated_sources import database_bytes, last_row, with_rows

# Factor and offset from the catalogue's unit. They are apart from ingest's conversions, so that
# a round trip tests those.
_FROM_CATALOGUE = {
    "ppm": (1e4, 0),
    "°F": (1.8, 32),
    "inch": (1 / 25.4, 0),
    "inch/min": (1000 / 25.4, 0),
    "m/s": (1 / 60, 0),
    "s": (60, 0),
    "hour": (1 / 60, 0),
    "bar": (10, 0),
    "ksi": (1 / 6.894757293168361, 0),
}

# SQLite keeps an application id in the file's header; this one marks the simulator's files.
_APPLICATION_ID = b"PSIM"
_SIMULATED = "\nsimulated = true"

_MAPPING_HEADER = f"""\
# Where a simulated plant keeps its data. Ingesting this file loads every source.
# To map your own plant, copy this file, change the sources and delete the next line.{_SIMULATED}

# Each [[source]] is a table or a query. `url` is a SQLAlchemy URL; a SQLite path is relative to
# this file. Left of each `=` is platctl's name, and right of it the source's column.
"""


def write_systems(plant: SimulatedPlant, directory: Path) -> Path:
    """Writes the four databases, specs.toml and plant.toml, and returns the last one's path.

    It replaces the files of an earlier run, and refuses to replace any others.
    """
    files = {
        name: (
            database_bytes(_tables(plant, name), int.from_bytes(_APPLICATION_ID)),
            _APPLICATION_ID,
        )
        for name in dict.fromkeys(source.database for source in SOURCES)
    }
    files["specs.toml"] = (specs_toml().encode(), SPECS_HEADER.encode())
    files["plant.toml"] = (_mapping().encode(), _SIMULATED.encode())
    try:
        for name, (_, mark) in files.items():
            _refuse_foreign(directory / name, mark)
        directory.mkdir(parents=True, exist_ok=True)
        write_whole({directory / name: content for name, (content, _) in files.items()})
    except OSError as error:
        raise PlatctlError(
            f"{error.filename or directory}: {error.strerror}.",
            "Choose another directory.",
            code=Code.CANNOT_WRITE,
            argument="directory",
        ) from error
    return directory / "plant.toml"


def newest_heat(directory: Path) -> tuple[str, datetime]:
    """The number and cast time of the last heat in the melt shop's database."""
    melt_shop = SOURCES[0]
    columns = [melt_shop.roles[role] for role in ("heat", "time")]
    heat, time = last_row(_own_database(directory / melt_shop.database), melt_shop.table, columns)
    return heat, datetime.fromisoformat(time)


def add_to_systems(plant: SimulatedPlant, directory: Path) -> None:
    """Adds these heats to the four databases."""
    paths = {directory / source.database for source in SOURCES}
    write_whole({p: with_rows(_own_database(p), _tables(plant, p.name)) for p in paths})


def _own_database(path: Path) -> bytes:
    if not path.is_file() or _APPLICATION_ID not in (content := path.read_bytes())[:1024]:
        raise PlatctlError(
            f"{path} is missing, or is not the simulator's file.",
            "Give the folder of a demo plant, or write one with `platctl.write_demo_plant()`.",
            code=Code.UNREADABLE_FILE,
            argument="directory",
        )
    return content


def _refuse_foreign(path: Path, mark: bytes) -> None:
    if path.exists():
        with path.open("rb") as file:
            if mark not in file.read(1024):
                raise PlatctlError(
                    f"{path} is not the simulator's file, and would be overwritten.",
                    "Choose another directory.",
                    code=Code.NAME_TAKEN,
                    argument="directory",
                )


def _tables(plant: SimulatedPlant, database: str) -> dict[str, pl.DataFrame]:
    return {each.table: _rows(plant, each) for each in SOURCES if each.database == database}


def _rows(plant: SimulatedPlant, source: Source) -> pl.DataFrame:
    """The source's table, in its own names and units."""
    if source.step == Step.LAB:
        rows = plant.samples.rename({"tested": "cursor"})
    else:
        rows = plant.billets if "billet" in source.roles else plant.heats
    keys = [] if source.keys_in else [pl.col(role).alias(to) for role, to in source.roles.items()]
    if source.database == "caster.db":
        rows = rows.with_columns(pl.col("heat").str.pad_end(10))
    if source.database == "mill.db":
        rows = rows.drop_nulls("furnace_temp").with_columns(
            piece=pl.concat_str("heat", "billet").str.replace_all(r"\D", "").cast(pl.Int64)
        )
        keys.insert(0, pl.col("piece"))
    values = [_converted(name, column) for name, column in source.columns.items()]
    return rows.select(*keys, *values).with_columns(
        pl.col(pl.Datetime).dt.strftime("%Y-%m-%d %H:%M:%S")
    )


def _converted(name: str, column: SourceColumn) -> pl.Expr:
    value = pl.col(name)
    if column.unit is not None:
        factor, offset = _FROM_CATALOGUE[column.unit]
        # A sensor writes the same sign for no reading whatever its unit.
        value = pl.when(value == -999).then(value).otherwise((value * factor + offset).round(10))
    return value.alias(column.name)


def _mapping() -> str:
    return "\n".join([_MAPPING_HEADER, *map(_source_toml, SOURCES)])


def _source_toml(source: Source) -> str:
    lines = [f"# {source.note}", "[[source]]", f'name = "{source.name}"']
    lines.append(f'url = "sqlite:///{source.database}"')
    if source.keys_in:
        keys = ", ".join(source.roles.values())
        join = f"{source.table} JOIN {source.keys_in} USING (piece)"
        lines.append(f'query = "SELECT {keys}, {source.table}.* FROM {join}"')
    else:
        lines.append(f'table = "{source.table}"')
    if source.step != Step.LAB:
        lines.append(f'step = "{source.step}"')
    lines += [f'{role} = "{column}"' for role, column in source.roles.items()]
    if source.missing:
        lines.append(f"missing = {list(source.missing)}")
    lines += ["", f"[source.{'properties' if source.step == Step.LAB else 'parameters'}]"]
    lines += [f"{name} = {_column_toml(column)}" for name, column in source.columns.items()]
    return "\n".join(lines) + "\n"


def _column_toml(column: SourceColumn) -> str:
    details = [f'unit = "{column.unit}"'] if column.unit else []
    if column.missing:
        details.append(f"missing = {list(column.missing)}")
    return (
        f'{{ column = "{column.name}", {", ".join(details)} }}' if details else f'"{column.name}"'
    )
