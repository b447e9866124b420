"""The upload's form: what each field shows, and the choices that follow from changing some.

Only what was changed becomes a choice. A unit that the loader merely assumed would otherwise pass
for the user's word, and silence the loader's doubts about it.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import platctl
from platctl_web.pages.data.words import ENCODINGS
from platctl_web.shell import forms

_Checked = TypeVar("_Checked")
_OF_NUMBERS = ("name", "unit", "missing", "stored_unit")
# By role, the fields that apply. static/js/data/columns.js shows just these.
FIELDS_OF = {
    "property": _OF_NUMBERS,
    "composition": _OF_NUMBERS,
    "parameter": (*_OF_NUMBERS, "step"),
    "category": ("name", "step", "missing"),
    "dimension": ("unit", "missing"),
    **dict.fromkeys(["grade", "time", "condition", "void"], ("missing",)),
}
_LAYOUT = ("sheet", "encoding", "header")


def shown(preview: platctl.Preview) -> dict[str, str]:
    """By its name, each field's text. A column's fields end in its position."""
    choices, reading = preview.choices, preview.choices.reading
    fields: dict[str, str | None] = {
        "sheet": reading.sheet,
        "encoding": reading.encoding,
        "header": "" if reading.header else "none",
        "decimal": reading.decimal,
        "date_order": reading.date_order,
        "missing": "; ".join(reading.missing),
        "dimension": f"{choices.dimension:g}" if choices.dimension else "",
        "mode": choices.mode,
    }
    for at, column in enumerate(preview.columns):
        choice = choices.of(column.header)
        has_step = "step" in FIELDS_OF.get(column.role, ())
        fields |= {
            f"role.{at}": column.role,
            f"name.{at}": column.name,
            f"unit.{at}": choice.unit or column.unit,
            f"step.{at}": column.step if has_step and column.step != "lab" else "other",
            f"missing.{at}": "; ".join(choice.missing),
            f"stored_unit.{at}": choice.stored_unit,
        }
    return {name: text or "" for name, text in fields.items()}


def changes(preview: platctl.Preview, typed: forms.Typed) -> dict[str, str]:
    sent = ((name, text) for name, text in shown(preview).items() if name in typed.fields)
    return {name: new for name, text in sent if (new := typed.text(name) or "") != text}


def chosen(preview: platctl.Preview, changed: Mapping[str, str]) -> platctl.TableChoices:
    fields, before = shown(preview) | dict(changed), preview.choices
    given_roles = {text for name, text in changed.items() if name.startswith("role.")}
    columns = dict(before.columns)
    for at, column in enumerate(preview.columns):
        own = {name.partition(".")[0]: changed[name] for name in _of(at) if name in changed}
        role = fields[f"role.{at}"]
        # A second heat column joins the first, and does not silently take its place.
        is_joined = role in given_roles and "name" not in FIELDS_OF.get(role, ())
        if is_joined or own.keys() & {"name", "stored_unit"}:
            own["role"] = role
        if "stored_unit" in own:
            own["name"] = fields[f"name.{at}"]
        if own:
            make = partial(_column, before.of(column.header), own, fields[f"role.{at}"])
            columns[column.header] = _checked(make, f".{at}")
    return _checked(partial(_table, before, columns, fields, changed))


def _of(at: int) -> list[str]:
    return [f"{name}.{at}" for name in ("role", "step", *_OF_NUMBERS)]


def _column(old: platctl.ColumnChoice, own: dict[str, str], role: str) -> platctl.ColumnChoice:
    said: dict[str, Any] = {name: text or None for name, text in own.items()}
    if "missing" in own:
        said["missing"] = _markers(own["missing"])
    idle = {"step", *_OF_NUMBERS} - {*FIELDS_OF.get(role, ())}
    said |= {name: () if name == "missing" else None for name in idle}
    return replace(old, **said, also=old.also if role == old.role else ())


def _table(
    old: platctl.TableChoices,
    columns: dict[str, platctl.ColumnChoice],
    fields: dict[str, str],
    changed: Mapping[str, str],
) -> platctl.TableChoices:
    if "=" in fields["missing"]:
        raise forms.refusal("A marker cannot hold the sign =.", "", "missing")
    notations = "sheet", "encoding", "decimal", "date_order"
    told: dict[str, Any] = {name: fields[name] or None for name in notations}
    if told["encoding"] not in (None, old.reading.encoding, *ENCODINGS):
        raise forms.refusal("That encoding is not on the list.", "", "encoding")
    said: dict[str, Any] = {
        "reading": replace(
            old.reading, **told, header=not fields["header"], missing=_markers(fields["missing"])
        ),
        "dimension": forms.number(size, "dimension") if (size := fields["dimension"]) else None,
        "mode": fields["mode"] or None,
        # Read in another way, it is another table, which may have its own past.
        "recall": old.recall or any(name in changed for name in _LAYOUT),
    }
    return platctl.TableChoices(columns, **said)


def _markers(text: str) -> tuple[str, ...]:
    return tuple(marker.strip() for marker in text.split(";") if marker.strip())


def _checked(make: Callable[[], _Checked], ending: str = "") -> _Checked:
    """A fault shows beside its field, so it need not name it."""
    try:
        return make()
    except platctl.UsageError as error:
        cause = error.cause if "`" not in error.cause else ""
        raise forms.refusal(cause, error.remedy, f"{error.argument}{ending}") from None
