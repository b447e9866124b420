"""How the pages speak of a model."""

import platctl
from platctl_web.shell import figures
from platctl_web.shell.visit import Visit

RECIPES = {"committee": "Committee", "paper": "The paper’s network"}
SPLITS = {"auto": "The newest, if dated", "time": "The newest", "random": "Random ones"}


def overview(visit: Visit) -> platctl.ModelOverview:
    return visit.remembered("model overview", lambda: platctl.model_overview(visit.store))


def opened(visit: Visit, model: str | int) -> platctl.StoredModel:
    named = str(model)
    return visit.remembered(("model", named), lambda: platctl.open_model(visit.store, named))


def dataset(visit: Visit, record: platctl.ModelRecord) -> platctl.Summary:
    key = record.dataset_id
    return visit.remembered(("dataset", key), lambda: platctl.show_dataset(visit.store, key))


def page_of(model_id: int) -> str:
    return f"/models/{model_id}"


def title(record: platctl.ModelRecord) -> str:
    return f"Model {record.id}" + (f": {record.name}" if record.name else "")


def steel(record: platctl.ModelRecord) -> str:
    return steel_text(record.dimension, record.condition, record.grade)


def steel_text(dimension: float | None, condition: str | None, grade: str | None) -> str:
    parts = dimension and f"{dimension:g} mm", condition, grade and f"grade {grade} alone"
    return ", ".join(str(part) for part in parts if part) or "all steel"


def recipe(record: platctl.ModelRecord) -> str:
    refreshed = f", refreshed from model {record.parent_id}" if record.parent_id else ""
    return RECIPES.get(record.recipe, record.recipe) + refreshed


def choices(record: platctl.ModelRecord) -> dict[str, str]:
    """What it was trained with, by the labels of the training form."""
    request = record.request
    parameters = request.parameters
    return {
        "Recipe": recipe(record),
        "Steel": steel(record),
        "Properties": ", ".join(request.properties),
        "Since": figures.when(request.since),
        "Until": figures.when(request.until),
        "Parameters": str(parameters)
        if isinstance(parameters, int | str)
        else ", ".join(parameters),
        "Keep": ", ".join(request.keep) or figures.BLANK,
        "Exclude": ", ".join(request.exclude) or figures.BLANK,
        "Verification": figures.share(request.verification),
        "Split": SPLITS[request.split],
        "Seed": str(record.seed),
    }
