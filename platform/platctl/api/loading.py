"""Loading flat files and the sources of a mapping."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from platctl.errors import PlatctlError, UsageError, listing, suggestion
from platctl.ingest.load_mapping import load_sources
from platctl.ingest.load_source import load_file
from platctl.ingest.mode import Mode
from platctl.ingest.options import ReadOptions, Roles
from platctl.ingest.plans.mapping_file import read_mapping
from platctl.ingest.report import Counts, LoadReport
from platctl.plant.lists import as_names
from platctl.progress import Progress, silent
from platctl.store.connection import Store
from platctl.store.location import Location, store_url
from platctl.store.schema.revisions import open_store, stored_revision

__all__ = ["Counts", "LoadReport", "ReadOptions", "SourcesError", "ingest_file", "ingest_mapping"]


class SourcesError(PlatctlError):
    """Some sources failed. The others are in the store, and `loaded` has their reports."""

    def __init__(self, failures: dict[str, str], loaded: list[LoadReport]) -> None:
        lines = [f"Source {name}: {cause}" for name, cause in failures.items()]
        if loaded:
            lines[-1] += f" Not affected: {listing(report.source for report in loaded)}."
        super().__init__("\n".join(lines))
        self.failures, self.loaded = failures, loaded


def ingest_file(
    store: Store | Location,
    path: Path | str,
    *,
    heat: str | Sequence[str] | None = None,
    billet: str | None = None,
    sample: str | None = None,
    grade: str | None = None,
    time: str | None = None,
    dimension: str | float | None = None,
    condition: str | None = None,
    void: str | None = None,
    properties: Sequence[str] = (),
    composition: Sequence[str] = (),
    parameters: Sequence[str] = (),
    categories: Sequence[str] = (),
    ignore: Sequence[str] = (),
    reading: ReadOptions | None = None,
    replace: bool = False,
    append: bool = False,
    dry_run: bool = False,
    stored_units: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> LoadReport:
    """Load one flat table, in which a row is a sample. The store is made if there is none."""
    labels = heat, billet, sample, grade, time, dimension, condition, void
    columns = properties, composition, parameters, ignore, categories
    roles = Roles(*labels, *map(as_names, columns))
    mode = Mode(replace, append, dry_run, stored_units=stored_units or {})
    return load_file(_store(store), Path(path), roles, reading or ReadOptions(), mode, progress)


def ingest_mapping(
    store: Store | Location,
    path: Path | str = "plant.toml",
    *,
    sources: Collection[str] = (),
    full: bool = False,
    replace: bool = False,
    append: bool = False,
    dry_run: bool = False,
    accept: bool = False,
    remove_doubtful: bool = False,
    remove_heats: Collection[str] = (),
    stored_units: Mapping[str, str] | None = None,
    progress: Progress = silent,
    on_load: Callable[[LoadReport], None] | None = None,
) -> list[LoadReport]:
    """Load each source, or the `sources` named, as a load of its own."""
    told = accept, remove_doubtful, as_names(remove_heats), stored_units or {}
    path, mode = Path(path), Mode(replace, append, dry_run, full, *told)
    mapping, store = read_mapping(path), _store(store)
    sources = as_names(sources)
    by_name = {source.name: source for source in mapping.source}
    for name in set(sources) - by_name.keys():
        raise UsageError(f"{path} has no source {name}. {suggestion(name, by_name)}")
    chosen = [source for source in mapping.source if not sources or source.name in sources]
    reports, failures = [], {}
    for name, outcome in load_sources(store, mapping, chosen, path.parent, mode, progress):
        if isinstance(outcome, Exception):
            failures[name] = str(outcome)
        else:
            reports.append(outcome)
            if on_load:
                on_load(outcome)
    if failures:
        raise SourcesError(failures, reports)
    return reports


def _store(location: Store | Location) -> Store:
    """The store, which need not exist yet. One that cannot be used fails before any reading."""
    if isinstance(location, Store):
        return location
    store = Store(store_url(location))
    return store if stored_revision(store) is None else open_store(location)
