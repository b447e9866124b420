"""A first mapping, guessed from the names and cells of some sources, for a person to correct."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl
import tomlkit

from platctl.ingest.notation.headers import header_unit, stored_names
from platctl.ingest.notation.numbers import Survey
from platctl.ingest.plans.column_glance import first_cells, typical_value
from platctl.ingest.plans.date_columns import event_dates, is_nearly_all_dates
from platctl.ingest.sheet import Sheet
from platctl.plant.catalogue import CATALOGUE
from platctl.plant.quantities import Step
from platctl.plant.results import ResultName, result_name

_NUMBERED = r"([ _.-]?(no|nr|num|number|nummer|id|code|key|name))?\.?"
_ROLES = {
    "heat": rf"(heat|charge|cast|melt|schmelze|batch|key|炉号|炉次){_NUMBERED}",
    "billet": rf"(billet|bloom|slab|knüppel|坯号){_NUMBERED}",
    "sample": rf"(sample|specimen|probe|proben|试样号){_NUMBERED}",
    "grade": rf"(steel[ _]?)?(grade|werkstoff|stahlsorte|牌号){_NUMBERED}",
    "dimension": r"(billet[ _]?)?(dimension|size|section|format)([ _(\[]*mm[)\]]?)?",
    "condition": r"condition|zustand",
    "void": r"(is_)?(void|voided|invalid|cancelled)",
    "tag": r"tag([ _]?(name|id))?",
    "value": r"val(ue)?",
    "cursor": r"(last[ _]?)?(modified|updated|changed)([ _]?(at|on|time|date))?",
}
_LIMIT = re.compile(r"(?<![a-z])(min|max)", re.I)
_OPENING = """\
# A draft. Its keys, names and units are guesses: check them all.
# Then see what would be loaded, with a dry run of ingest.
#
# A parameter is NAME = "COLUMN", or with more to say:
#   N = { column = "N_PPM", unit = "ppm", missing = [-999] }
# Steps: composition, casting, hydrogen_removal, reheating, rolling_mill, continuous_mill,
# cooling_bed, other.
"""


@dataclass(frozen=True)
class Candidate:
    """A table or file: its source's name, the keys that locate it, and its first rows."""

    name: str
    location: dict[str, str]
    sheet: Sheet
    unread: str = ""  # why it could not be read


class DraftMapping(str):
    """The text of a draft, which also tells what became of the tables that were inspected."""

    @property
    def sources(self) -> int:
        return self.splitlines().count("[[source]]")

    @property
    def commented_out(self) -> int:
        """The sources in which no heat number, or nothing to load, was found."""
        return self.splitlines().count("# [[source]]")

    @property
    def warnings(self) -> list[str]:
        return re.findall(r"^# (Left out: .*)", self, re.M)

    @property
    def variables(self) -> list[str]:
        """What the environment must hold when the mapping is loaded, such as passwords."""
        return sorted(set(re.findall(r"\$\{(\w+)\}", self)))


@dataclass
class _Guess:
    keys: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    properties: list[str] = field(default_factory=list)
    usable: bool = True


def draft(candidates: Sequence[Candidate]) -> DraftMapping:
    blocks, names = [_OPENING], []
    for candidate in candidates:
        names.append(candidate.name)
        copy = names.count(candidate.name)
        name = candidate.name + (f" {copy}" if copy > 1 else "")
        blocks.append("\n".join(_source(name, candidate)) + "\n")
    return DraftMapping("\n".join(blocks))


def _source(name: str, candidate: Candidate) -> Iterator[str]:
    if candidate.unread:
        yield " ".join(f"# Left out: {name}. {candidate.unread}".split())
        return
    found = _guess(candidate.sheet, "url" in candidate.location)
    lines = ["[[source]]", *(_pair(k, v) for k, v in {"name": name, **candidate.location}.items())]
    lines += found.keys
    for title, entries in (("parameters", found.parameters), ("properties", found.properties)):
        lines += ["", f"[source.{title}]", *entries] if entries else []
    if not found.usable:
        yield "# Left out: no heat number, or nothing to load, was found. Mend and uncomment it."
    for line in lines:
        yield line if found.usable or line.startswith("#") else f"# {line}".rstrip()


def _guess(sheet: Sheet, is_database: bool) -> _Guess:
    roles = _roles(sheet, is_database)
    rest = [header for header in sheet.headers if header not in roles.values()]
    found = _Guess()
    if "tag" in roles:
        tags, values = (first_cells(sheet, roles[role]) for role in ("tag", "value"))
        distinct = tags.drop_nulls().unique(maintain_order=True)
        _add_columns(found, {tag: values.filter(tags == tag) for tag in distinct}, sheet, None)
    else:
        columns = {h: first_cells(sheet, h) for h in rest if h not in sheet.unnamed}
        _add_columns(found, columns, sheet, Survey([sheet]))
    has_results, has_values = (
        any(not line.startswith("#") for line in lines)
        for lines in (found.properties, found.parameters)
    )
    of_samples = has_results or "sample" in roles
    idle = [] if of_samples else ["condition", "void"]
    idle += [] if of_samples or "billet" in roles else ["dimension"]
    idle += [] if "heat" in roles else ["billet", "cursor"]
    found.keys = [("# " * (role in idle)) + _pair(role, column) for role, column in roles.items()]
    if "heat" not in roles:
        found.keys.insert(0, '# heat = ""  # the column with the heat number')
    if has_values:
        found.keys.append('step = "other"  # for the parameters that the catalogue does not have')
    if not of_samples and "heat" in roles and _repeats(sheet, roles):
        found.keys.append('reduce = "mean"  # keys repeat: first, last, mean, min, max or sum?')
    found.usable = has_results or ("heat" in roles and (has_values or "grade" in roles))
    return found


def _roles(sheet: Sheet, is_database: bool) -> dict[str, str]:
    roles = {}
    for role, pattern in _ROLES.items():
        if header := next((h for h in sheet.headers if re.fullmatch(pattern, h, re.I)), None):
            roles[role] = header
    unfit = {"tag", "value"} if not {"tag", "value", "heat"} <= roles.keys() else set()
    unfit |= set() if is_database else {"cursor"}
    roles = {role: header for role, header in roles.items() if role not in unfit}
    free = [header for header in sheet.headers if header not in roles.values()]
    # A database's first rows, like the readings of a few heats, may all be of one day.
    found = event_dates(sheet, free, None, whole=not is_database and "tag" not in roles)
    best = next(filter(is_nearly_all_dates, found), None)
    return roles | {"time": best.header} if best else roles


def _add_columns(
    found: _Guess, columns: dict[str, pl.Series], sheet: Sheet, survey: Survey | None
) -> None:
    names = stored_names(list(columns), ())
    numeric = {h: cells for h, cells in columns.items() if not survey or survey.holds_numbers(h)}
    results = _results(numeric, sheet)
    # The plainest name for a property takes it: Zugfestigkeit before TS, and both before Rm min.
    for header in sorted(results, key=lambda h: (bool(_LIMIT.search(h)), results[h].doubtful)):
        wanted = results[header].kind, Step.LAB
        if wanted[0] in CATALOGUE and wanted not in names.values():
            names[header] = wanted
    for header in columns:
        (name, step), is_text = names[header], header not in numeric
        entry: dict[str, object] = {"column": header}
        if unit := sheet.units.get(header) or header_unit(header):
            entry["unit"] = unit
        if step == Step.COMPOSITION and name not in CATALOGUE:
            entry["step"] = str(step)
        if is_text:
            entry["text"] = True
        line = _pair(name, entry if len(entry) > 1 else header)
        assumed = f"  # taken as {CATALOGUE[name].unit}" if name in CATALOGUE and not unit else ""
        if is_text:
            found.parameters.append(f"# {line}  # text: uncomment it unless it is an ID or a time")
        elif step == Step.LAB:
            found.properties.append(line + assumed)
        elif header in results:
            found.properties.append(f"# {line}  # a test result? Then uncomment it")
        else:
            found.parameters.append(line + assumed)


def _results(columns: dict[str, pl.Series], sheet: Sheet) -> dict[str, ResultName]:
    """The columns that hold test results. A bare TS or RA does only beside another result."""
    found = {}
    for header, cells in columns.items():
        named = result_name(header, sheet.units.get(header) or header_unit(header))
        if named and named.fits(typical_value(cells)):
            found[header] = named
    lone = len(found) == 1 and all(n.doubtful and len(h) <= 3 for h, n in found.items())
    return {} if lone else found


def _repeats(sheet: Sheet, roles: dict[str, str]) -> bool:
    key = {
        role: first_cells(sheet, roles[role]) for role in ("heat", "billet", "tag") if role in roles
    }
    return pl.DataFrame(key).drop_nulls().is_duplicated().any()


def _pair(key: str, value: object) -> str:
    if isinstance(value, dict):
        written = f"{{ {', '.join(_pair(*entry) for entry in value.items())} }}"
    else:
        written = tomlkit.item(value).as_string()
    return f"{tomlkit.key(key).as_string()} = {written}"
