"""Ladle additions as rows of the grid. A cell lists elements, as in "V 80; Al 1.5"."""

import re
from collections.abc import Iterable
from typing import Any

import platctl
from platctl_web.pages.limits import grid
from platctl_web.shell import forms

_BETWEEN = re.compile(r";|[,\s]\s*(?=[^\W\d_])")  # a comma before a digit is a decimal mark
_SHARE = re.compile(r"([^\W\d_]+)\s*[=:]?\s*(\S+?)\s*%?,?")


def rows(specs: platctl.SpecsVersion) -> list[dict[str, Any]]:
    return [
        {"key": key, "entry": ["addition", None, name], "name": name}
        | {"price": grid.exact(own[0]["price"]), "composition": _listed(own, "content")}
        | {"recovery": _listed((each for each in own if each["recovery"] != 1), "recovery")}
        | {"band": "", "is_further": False}
        for key, (name, own) in enumerate(grid.Grid(specs).stored("addition").items())
    ]


def typed_entries(form: forms.Typed) -> grid.Entries:
    """An emptied row removes its addition. A new one's name is a cell too."""
    entries: grid.Entries = []
    for key, _, _, stored in grid.typed_rows(form):
        name, price = stored or form.text(f"name.{key}"), form.number(f"price.{key}")
        composition, recovery = (
            _shares(form, f"{cell}.{key}") for cell in ("composition", "recovery")
        )
        if price is not None or composition or recovery or (name and not stored):
            for cell, value in {"name": name, "price": price, "composition": composition}.items():
                if value is None:
                    remedy = "An addition needs a name, a price and a composition."
                    raise forms.refusal(f"The {cell} is missing.", remedy, f"{cell}.{key}")
        if name:
            entry = platctl.SpecEntry(
                "addition", name, price=price, composition=composition, recovery=recovery
            )
            entries.append((key, entry))
    return entries


def _listed(entries: Iterable[dict[str, Any]], figure: str) -> str:
    return "; ".join(f"{each['element']} {grid.exact(each[figure])}" for each in entries)


def _shares(form: forms.Typed, field: str) -> dict[str, float] | None:
    found: dict[str, float] = {}
    for part in filter(None, map(str.strip, _BETWEEN.split(form.text(field) or ""))):
        if not (share := _SHARE.fullmatch(part)):
            remedy = "Write it like V 80; Al 1.5."
            raise forms.refusal(f"“{part}” is not an element with a number.", remedy, field)
        if share[1] in found:
            raise forms.refusal(f"{share[1]} is given twice.", "Keep one.", field)
        found[share[1]] = forms.number(share[2], field)
    return found or None
