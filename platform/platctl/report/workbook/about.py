"""The last sheet: what made the tables, what was said with them, and what their columns mean."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version

from platctl.errors import listing
from platctl.passwords import masked
from platctl.plant.terms import TERMS
from platctl.registry.records import model_records
from platctl.report.workbook.headers import QUANTITY_COLUMNS, Header, Units
from platctl.report.workbook.worksheet import Worksheet
from platctl.store.connection import Store
from platctl.store.plant.current_values import read_parameters, read_properties
from platctl.store.state import Newest, read_state

# A name, and what there is to say. With None, the name is a heading.
Line = tuple[str, object]

_MOST_MODELS = 5
# The columns that hold our own words.
_CODED = ("method", "verdict", "recipe", "split", "reason", "direction", "kind")


@dataclass(frozen=True)
class Origin:
    """What the store adds to tables that came from it."""

    facts: dict[str, object] = field(default_factory=dict)
    units: Units = field(default_factory=dict)


def origin_of(store: Store, sheet: Worksheet) -> Origin:
    with store.reading() as connection:
        state = read_state(connection)
        quantities = *read_parameters(connection).values(), *read_properties(connection).values()
        used = sheet.distinct("model_id") if sheet.own_words else []
        records = model_records(connection) if 0 < len(used) <= _MOST_MODELS else []
    facts: dict[str, object] = {
        "Data": "The store holds simulated data." if state.simulated else None,
        "Store": store.label,
        "Newest load": _numbered("Load", state.load),
        "Limits in force": _numbered("Version", state.specs),
        "Model": "; ".join(str(record) for record in records if record.id in used),
        "Stored as run": sheet.own_words and listing(sheet.distinct("run_id")),
    }
    return Origin(facts, {each.name: each.unit for each in quantities})


def opening(facts: Mapping[str, object], origin: Origin, notes: Sequence[str]) -> Iterator[Line]:
    now = datetime.now(UTC).replace(microsecond=0, tzinfo=None)
    own = {"Saved (UTC)": now, "Program": f"platctl {version('platctl')}"}
    first = dict.fromkeys(["Data", *(name for name in facts if name not in origin.facts)])
    yield "What made this workbook", None
    for name, fact in (first | own | origin.facts | dict(facts)).items():
        if fact:
            yield name, masked(fact) if isinstance(fact, str) else fact
    if notes:
        yield "Notes", None
        yield from (("", masked(note)) for note in notes)


def glossary(tab: str, sheet: Worksheet, headers: Sequence[Header], units: Units) -> Iterator[Line]:
    lines: list[Line] = [(each.name, each.meaning) for each in headers if each.meaning]
    measured = {each.name: each.unit for each in headers}
    if sheet.own_words:
        words = dict.fromkeys(word for name in _CODED for word in sheet.distinct(name))
        if "method" not in sheet.names:
            words.pop("failures", None)  # the term is a method of influence
        lines += [(word, TERMS[word]) for word in words if word in TERMS]
        named = (each for name in (*QUANTITY_COLUMNS, "name") for each in sheet.distinct(name))
        measured |= {name: units[name] or "" for name in named if name in units}
    groups: dict[str, list[str]] = {}
    for name, unit in measured.items():
        if unit:
            groups.setdefault(f"In {unit}", []).append(name)
    groups["Fractions, shown as %"] = [each.name for each in headers if each.is_share]
    lines += [(title, ", ".join(names)) for title, names in groups.items() if names]
    if lines:
        yield f"The sheet {tab}", None
        yield from lines


def _numbered(what: str, newest: Newest) -> str:
    return f"{what} {newest[0]}, of {newest[1]:%Y-%m-%d %H:%M} UTC" if newest else "None"
