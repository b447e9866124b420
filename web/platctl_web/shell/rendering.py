"""The templates, and what they may call."""

import json
import math
from typing import Any

import jinja2
from markupsafe import Markup

import platctl
from platctl_web.shell import addresses, figures, marks, sizes, wording

NAVIGATION = {
    "Today": "/",
    "Quality": "/quality/review",
    "Profiler": "/profiler",
    "Practice": "/practice/proposals",
    "Heats": "/heats",
    "Influences": "/influences",
    "Accuracy": "/accuracy",
    "Models": "/models",
    "Data": "/data",
    "Limits and prices": "/limits",
    "SQL": "/sql",
}

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("platctl_web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def finite(value: Any) -> Any:
    """JSON has no NaN and no infinity, so they become null."""
    if isinstance(value, dict):
        return {key: finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _as_json(value: object) -> Markup:
    """For a <script type="application/json">, which no text inside it can end."""
    return jinja2.utils.htmlsafe_json_dumps(finite(value), json.dumps, default=str)


TEMPLATES.globals |= {
    "NAVIGATION": NAVIGATION,
    "TERMS": platctl.TERMS,
    "UPLOAD_MB": sizes.UPLOAD_MB,
    "address": addresses.address,
    "amended": addresses.amended,
    "marks": marks,
    "span": figures.span,
    "unit_of": wording.unit_of,
    "within": figures.within,
}
TEMPLATES.filters |= {
    "cell": figures.cell,
    "chance": figures.chance,
    "counted": platctl.counted,
    "inequalities": wording.inequalities,
    "json": _as_json,
    "label": wording.label,
    "message": wording.linked,
    "number": figures.number,
    "share": figures.share,
    "signed": figures.signed,
    "stamp": figures.stamp,
    "when": figures.when,
}
