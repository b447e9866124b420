"""Entries as rows of a form: making the rows, and saving what comes back.

Row N has a hidden `entry.N` that says what it is about, and cells such as `minimum.N`. All rows
come back, with the version that they showed, and the library tells which of them have changed.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import polars as pl

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.shell import forms, wording

_NUMBERS = "minimum", "maximum", "price"


@dataclass
class Grid:
    """Numbers the rows of one form."""

    specs: platctl.SpecsVersion
    grade: str | None = None
    _keys: Iterable[int] = field(default_factory=count)

    def stored(self, kind: str, condition: str | None = None) -> dict[str, dict[str, Any]]:
        found = self.specs.entries.filter(
            pl.col("kind") == kind,
            pl.col("grade").eq_missing(self.grade),
            pl.col("condition").eq_missing(condition),
        )
        return {row["name"]: row for row in found.to_dicts()}

    def rows(
        self, kind: str, offered: Iterable[str] = (), condition: str | None = None
    ) -> list[dict[str, Any]]:
        """The stored entries, and then an empty row for each other name that is `offered`."""
        stored, units = self.stored(kind, condition), self.specs.units.get(kind, {})
        return [
            {"key": key, "entry": [kind, condition, name], "name": name, "unit": units.get(name)}
            | {cell: exact(stored.get(name, {}).get(cell)) for cell in (*_NUMBERS, "formula")}
            for name, key in zip(dict.fromkeys([*stored, *offered]), self._keys, strict=False)
        ]


def exact(value: float | str | None) -> str:
    """With every digit, so that an untouched cell reads back as the same number."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else value or ""


def typed_entries(form: forms.Typed, grade: str | None) -> dict[str, platctl.SpecEntry]:
    """By the keys of their rows. A new formula's name is a cell too."""
    entries = {}
    for key in (name.removeprefix("entry.") for name in form.fields if name.startswith("entry.")):
        try:
            kind, condition, name = json.loads(form.text(f"entry.{key}") or "")
        except (ValueError, TypeError):
            raise forms.refusal("A row is damaged.", "Open the page afresh.", "entry") from None
        formula = form.text(f"formula.{key}")
        if name is None:
            name = form.text(f"name.{key}")
            if not (name or formula):
                continue
            if not (name and formula):
                lacking = "formula" if name else "name"
                raise forms.refusal(f"The {lacking} is missing.", "Give both.", f"{lacking}.{key}")
        numbers = {cell: form.number(f"{cell}.{key}") for cell in _NUMBERS}
        entries[key] = platctl.SpecEntry(kind, name, grade, condition, formula=formula, **numbers)
    return entries


def save(
    entries: dict[str, platctl.SpecEntry],
    based_on: int,
    page: str,
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    try:
        saved = platctl.edit_specs(store, [*entries.values()], progress, based_on=based_on)
    except platctl.PlatctlError as error:
        if "entry" in error.fields:
            error.argument = f"{error.fields['field']}.{[*entries][int(error.fields['entry'])]}"
        raise
    return Outcome(page, told(saved))


def told(saved: platctl.LoadedSpecs) -> str:
    changes = {
        "the limits of": saved.changed_grades,
        "the price of": saved.changed_prices,
        "the formula": saved.changed_formulas,
    }
    changed = "; ".join(f"{what} {platctl.listing(of)}" for what, of in changes.items() if of)
    news = f"Saved as version {saved.version}, which changes {changed}."
    lines = [news if changed else "Nothing differs, so no new version was made.", *saved.notes]
    return "\n".join(map(wording.plain, lines))
