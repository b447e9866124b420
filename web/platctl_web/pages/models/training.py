"""The form that trains a model, and the job behind it."""

from functools import partial
from typing import Any

import polars as pl
from fastapi import APIRouter
from fastapi.responses import Response

import platctl
from platctl_web.jobs.worker import Outcome
from platctl_web.pages.models import words
from platctl_web.shell import forms
from platctl_web.shell.inventory import inventory
from platctl_web.shell.visit import Visiting

routes = APIRouter()
# Each recipe's settings, and the one among them that says how long it trains.
_LENGTHS: dict[str, tuple[type[platctl.Settings | platctl.PaperSettings], str]] = {
    "committee": (platctl.Settings, "steps"),
    "paper": (platctl.PaperSettings, "epochs"),
}
_VERIFIED_SHARES = {0, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5}


@routes.get("/train")
def training_form(visit: Visiting, like: str | None = None) -> Response:
    stock = inventory(visit)
    earlier = words.opened(visit, like).record if like else None
    request = earlier.request if earlier else platctl.Request()
    steels = stock.steels
    if steels["dimension"].count():  # the others are then of no use to any model
        steels = steels.drop_nulls("dimension")
    largest = _counts(steels, "dimension", "condition")
    steel = max(largest, key=lambda row: row[-1])[:2] if largest else (None, None)
    return visit.page(
        "models/train.html",
        words=words,
        stock=stock,
        steels=steels.to_dicts(),
        counts={key: _counts(steels.drop_nulls(key), key) for key in steels.columns[:3]},
        earlier=earlier,
        request=request,
        steel=(earlier.dimension, earlier.tested_in) if earlier else steel,
        shares=sorted({*_VERIFIED_SHARES, request.verification}),
        lengths={name: getattr(kind(), name) for kind, name in _LENGTHS.values()}
        | (earlier.settings if earlier else {}),
    )


@routes.post("/train")
def start_training(visit: Visiting, form: forms.Form) -> Response:
    recipe = form.text("recipe") or "committee"
    if recipe not in _LENGTHS:
        raise forms.refusal(f"There is no recipe {recipe}.", "Choose one from the list.", "recipe")
    request, (kind, length) = _request(form, inventory(visit)), _LENGTHS[recipe]
    settings = _given(**{length: form.text(length)})
    kind(**settings)  # refuses now, and not after a wait for earlier work
    work = partial(_train, request, recipe, settings, form.text("name"))
    return forms.follow(visit.start("Training a model", work))


def _request(form: forms.Typed, stock: platctl.Inventory) -> platctl.Request:
    properties, keep, exclude = map(form.texts, ("properties", "keep", "exclude"))
    if stock.properties and not properties:
        raise forms.refusal("No property is ticked.", "Tick at least one.", "properties")
    if both := [name for name in keep if name in exclude]:
        cause = f"{platctl.listing(both)} cannot be both kept and left out."
        raise forms.refusal(cause, "Untick it in one list.", "exclude")
    parameters: object
    if not form.is_ticked("only_kept"):
        parameters = _count(form.text("parameters"))
    elif keep:
        parameters, keep = keep, []
    else:
        raise forms.refusal("No parameter is ticked.", "Tick those to take.", "keep")
    # Unnamed, a property with too few results is left out with a warning, and is not refused.
    takes_all = {each.name for each in stock.properties} == set(properties)
    texts = "grade", "condition", "since", "until", "split", "seed"
    return platctl.Request(
        **_given(
            **{name: form.text(name) for name in texts},
            dimension=form.number("dimension"),
            verification=form.number("verification"),
            properties=() if takes_all else properties,
            parameters=parameters,
            keep=keep,
            exclude=exclude,
        )
    )


def _count(typed: str | None) -> int | str | None:
    """A request would take any other text for a parameter's name."""
    if typed is None or typed.lower() in ("auto", "all"):
        return typed and typed.lower()
    if typed.isdecimal() and len(typed) < 10:
        return int(typed)
    cause = f"“{typed}” is no count of parameters."
    raise forms.refusal(cause, "Give a number from 1, auto or all.", "parameters")


def _train(
    request: platctl.Request,
    recipe: str,
    settings: dict[str, Any],
    name: str | None,
    store: platctl.Store,
    progress: platctl.Progress,
) -> Outcome:
    trained = platctl.train(
        store, request, recipe=recipe, settings=settings, name=name, progress=progress
    )
    key = trained.model.record.id
    return Outcome(words.page_of(key), f"Model {key} is trained.", {"warnings": trained.warnings})


def _counts(steels: pl.DataFrame, *keys: str) -> list[tuple[Any, ...]]:
    return steels.group_by(keys).agg(pl.sum("samples")).sort(keys).rows()


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
