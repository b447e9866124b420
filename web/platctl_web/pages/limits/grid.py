"""Entries as rows of a form: making the rows, and saving what comes back.

Row N has a hidden `entry.N` that says what it is about, and cells such as `minimum.N`. A limit
has a row for each band, whose stored text is in `was.N`. All rows come back, with the version that
they showed, and the library tells which of them have changed.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import polars as pl

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.shell import forms, wording

_NUMBERS = "minimum", "maximum", "price"
Entries = list[tuple[str, platctl.SpecEntry]]  # each with the key of its row


@dataclass
class Grid:
    """Numbers the rows of one form."""

    specs: platctl.SpecsVersion
    grade: str | None = None
    _keys: Iterator[int] = field(default_factory=count)

    def stored(self, kind: str, condition: str | None = None) -> dict[str, list[dict[str, Any]]]:
        """By name, with an entry for each band."""
        found = self.specs.entries.filter(
            pl.col("kind") == kind,
            pl.col("grade").eq_missing(self.grade),
            pl.col("condition").eq_missing(condition),
        )
        return {own["name"][0]: own.to_dicts() for own in found.partition_by("name")}

    def rows(
        self, kind: str, offered: Iterable[str] = (), condition: str | None = None
    ) -> list[dict[str, Any]]:
        """The stored entries, and then an empty row for each other name that is `offered`."""
        stored, units = self.stored(kind, condition), self.specs.units.get(kind, {})
        return [
            {"key": next(self._keys), "entry": [kind, condition, name], "name": name}
            | {"unit": units.get(name), "is_further": at > 0, "has_bands": len(own) > 1}
            | {cell: exact(entry.get(cell)) for cell in (*_NUMBERS, "formula", "band")}
            for name in dict.fromkeys([*stored, *offered])
            for own in [stored.get(name, [{}])]
            for at, entry in enumerate(own)
        ]


def exact(value: float | str | None) -> str:
    """With every digit, so that an untouched cell reads back as the same number."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else value or ""


def typed_rows(form: forms.Typed) -> Iterator[tuple[str, Any, Any, Any]]:
    """The key of each row, with its kind, condition and name."""
    for key in (name.removeprefix("entry.") for name in form.fields if name.startswith("entry.")):
        try:
            kind, condition, name = json.loads(form.text(f"entry.{key}") or "")
        except (ValueError, TypeError):
            raise forms.refusal("A row is damaged.", "Open the page afresh.", "entry") from None
        yield key, kind, condition, name


def typed_entries(form: forms.Typed, grade: str | None) -> Entries:
    """A new formula's name is a cell too."""
    entries: Entries = []
    for key, kind, condition, name in typed_rows(form):
        formula = form.text(f"formula.{key}")
        if name is None:
            name = form.text(f"name.{key}")
            if not (name or formula):
                continue
            if not (name and formula):
                lacking = "formula" if name else "name"
                raise forms.refusal(f"The {lacking} is missing.", "Give both.", f"{lacking}.{key}")
        numbers: dict[str, Any] = {cell: form.number(f"{cell}.{key}") for cell in _NUMBERS}
        band, was = form.text(f"band.{key}") or None, form.text(f"was.{key}") or None
        entry = platctl.SpecEntry(
            kind, name, grade, condition, **numbers, formula=formula, band=band
        )
        if band not in (was, None) and entry.value is None:
            raise forms.refusal("This band has no limit.", "Give it one.", f"minimum.{key}")
        if band != was and f"was.{key}" in form.fields:
            entries.append((key, platctl.SpecEntry(kind, name, grade, condition, band=was)))
        # An emptied band's row must not take the limit for all other steel with it.
        if entry.value is not None or (band == was and not key.startswith("added")):
            entries.append((key, entry))
    return entries


def save(
    entries: Entries,
    based_on: int,
    page: str,
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    try:
        saved = platctl.edit_specs(
            store, [each for _, each in entries], progress, based_on=based_on
        )
    except platctl.PlatctlError as error:
        if "entry" in error.fields:
            error.argument = f"{error.fields['field']}.{entries[int(error.fields['entry'])][0]}"
        raise
    return Outcome(page, told(saved))


def told(saved: platctl.LoadedSpecs) -> str:
    changes = {
        "the limits of": saved.changed_grades,
        "the price of": saved.changed_prices,
        "the formula": saved.changed_formulas,
        "the addition": saved.changed_additions,
    }
    changed = "; ".join(f"{what} {platctl.listing(of)}" for what, of in changes.items() if of)
    news = f"Saved as version {saved.version}, which changes {changed}."
    lines = [news if changed else "Nothing differs, so no new version was made.", *saved.notes]
    return "\n".join(map(wording.plain, lines))
