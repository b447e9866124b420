"""What the page's script draws."""

from dataclasses import asdict
from typing import Any

import platctl
from platctl_web.pages.profiler.view import View
from platctl_web.shell import wording
from platctl_web.shell.addresses import address
from platctl_web.shell.visit import Visit

Ranges = dict[str, tuple[float, float]]
# The page joins the points smoothly. A prediction costs about 0.1 ms, and a drag waits for all.
POINTS, POINTS_IN_A_DRAG = 31, 9


def edition(visit: Visit) -> str:
    """It changes with the store's limits, prices and results, and the page then draws anew."""
    return str(hash(visit.state))


def figures(setting: platctl.ProfileSetting, ranges: Ranges, points: int) -> dict[str, Any]:
    """A setting's own figures, and its rough curves."""
    found = setting.found
    return {
        "value": found.value[0].tolist(),
        "low": found.low[0].tolist(),
        "high": found.high[0].tolist(),
        "chances": found.chances[0].tolist(),
        "chance": float(found.chance[0]),
        "cost": setting.cost,
        "inputs": list(setting.inputs.items()),
        "unknown": setting.unknown,
        "averaged": setting.averaged,
        "extrapolated": setting.extrapolated,
        "beyond": setting.beyond,
        "offSpec": setting.off_spec,
        "limits": [(name, asdict(limit)) for name, limit in setting.limits.items()],
        "composition": [(name, asdict(limit)) for name, limit in setting.composition.items()],
        "band": setting.band,
        "curves": [arrays(curve) for curve in setting.curves(ranges, points, rough=True)],
    }


def layout(visit: Visit, view: View) -> dict[str, Any]:
    """The rows and the columns, with the figures of the setting and of the pin."""
    profile, start = view.profile, view.profile.at()
    setting = profile.at(view.changes) if view.changes else start
    pin = None if view.pin is None else profile.at(view.pin)
    sides = zip(*view.window.values(), strict=True)
    corners = [profile.at(dict(zip(view.window, side, strict=True))) for side in sides]
    held = [start, setting, *filter(None, [pin]), *corners]
    axes = profile.axes(view.columns, held, view.is_whole)
    ranges = {axis.name: (axis.low, axis.high) for axis in axes}
    return {
        "edition": edition(visit),
        "rows": _rows(view, setting),
        "columns": [_column(view, axis, start) for axis in axes],
        "now": figures(setting, ranges, POINTS),
        "pin": pin and figures(pin, ranges, POINTS),
        "cautions": [wording.plain(note) for note in profile.cautions(setting)],
        "inUse": _other_in_use(visit, profile.model, profile.keys["grade"]),
        "remarks": [wording.plain(note) for note in profile.remarks(start)],
    }


def state(view: View) -> dict[str, Any]:
    """The address as it was understood. Names are users', so they are never an object's keys."""
    profile, keys = view.profile, view.profile.keys
    if keys["sample_id"] is not None:
        start = {"sample": keys["sample_id"]}
    elif keys["heat"] is not None:
        start = {"heat": keys["heat"], "billet": keys["billet"] if profile.billets[1:] else None}
    else:
        start = {"grade": keys["grade"]}
    colour = view.query.get("colour")
    return {
        "start": {"model": profile.model.id} | start,
        "columns": view.columns,
        "values": list(view.changes.items()),
        "pin": None if view.pin is None else list(view.pin.items()),
        "lowest": list(view.lowest.items()),
        "highest": list(view.highest.items()),
        "whole": view.is_whole,
        "map": view.mapped,
        "window": list(view.window.items()),
        "colour": colour if colour in [each.output.name for each in profile.properties] else None,
        "property": view.property,
        "grade": keys["grade"],
    }


def arrays(record: object) -> dict[str, Any]:
    return {k: v if isinstance(v, str) else v.tolist() for k, v in vars(record).items()}


def _other_in_use(visit: Visit, model: platctl.ModelRecord, grade: str | None) -> int | None:
    """An address names its model, so an open page or a bookmark outlasts a promotion."""
    overview = visit.remembered("model overview", lambda: platctl.model_overview(visit.store))
    steels = {(m.dimension, m.condition, m.grade): s for s in overview.steels for m in s.models}
    in_use = steels.get((model.dimension, model.condition, grade), overview.steel_of(model)).in_use
    return in_use.id if in_use and in_use.id != model.id else None


def _rows(view: View, setting: platctl.ProfileSetting) -> list[dict[str, Any]]:
    rows, limits = [], setting.limits
    for judged in view.profile.properties:
        name = judged.output.name
        rows.append(
            {
                "name": name,
                "unit": judged.output.unit,
                "limit": asdict(limits[name]) if name in limits else None,
                "trust": judged.trust.name.lower(),
                "verdict": judged.trust.value,
                "reasons": wording.plain(" ".join(judged.reasons)),
                "accuracy": address("/accuracy", model=view.profile.model.id, property=name),
            }
        )
    return rows


def _column(view: View, axis: platctl.ProfileAxis, start: platctl.ProfileSetting) -> dict[str, Any]:
    column, model = asdict(axis), view.profile.model.id
    for effect, judged in zip(column["effects"], view.profile.properties, strict=True):
        effect["meaning"] = (effect.pop("finding") or platctl.TERMS[effect["verdict"]]).rstrip(".")
        effect["evidence"] = address(
            "/influence", model=model, property=judged.output.name, parameter=axis.name
        )
    picks_limits = axis.name in view.profile.band_parameters
    return column | {"start": start.inputs[axis.name], "picksLimits": picks_limits}
