"""The library's messages in the workbench's words: its fields and its pages."""

import re

from markupsafe import Markup, escape

import platctl
from platctl_web.shell.addresses import address

# The page that does what a function of the API does.
_PAGES = {
    "ingest_file": ("Upload", "/data"),
    "ingest_frame": ("Upload", "/data"),
    "list_loads": ("Data", "/data"),
    "show_load": ("Data", "/data"),
    "undo_load": ("Undo", "/data"),
    "store_status": ("Data", "/data"),
    "load_specs": ("Limits and prices", "/limits"),
    "list_specs": ("Limits and prices", "/limits"),
    "train": ("Train", "/train"),
    "list_models": ("Models", "/models"),
    "open_model": ("Models", "/models"),
    "model_history": ("Models", "/models"),
    "list_datasets": ("Models", "/models"),
    "promote": ("Promote", "/models"),
    "rollback": ("Roll back", "/models"),
    "refresh": ("Refresh", "/models"),
    "compare": ("Compare", "/models"),
    "influence": ("Influences", "/influences"),
    "suspects": ("Accuracy", "/accuracy"),
    "exclude": ("Accuracy", "/accuracy"),
    "drift": ("Today", "/"),
    "sweep": ("Profiler", "/profiler"),
    "optimize": ("Profiler", "/profiler"),
    "window": ("Window", "/practice/window"),
    "predict": ("Profiler", "/profiler"),
    "predict_file": ("Profiler", "/profiler"),
    "trim": ("Ladle trim", "/practice/trim"),
    "list_heats": ("Heats", "/heats"),
    "explain": ("Heats", "/heats"),
    "review": ("Review", "/quality/review"),
    "capability": ("Capability", "/quality/capability"),
    "chart": ("Charts", "/quality/chart"),
    "variance": ("Scatter", "/quality/variance"),
    "list_proposals": ("Proposals", "/practice/proposals"),
    "adopt_proposal": ("Proposals", "/practice/proposals"),
    "check_proposal": ("Proposals", "/practice/proposals"),
    "end_proposal": ("Proposals", "/practice/proposals"),
    "plan_trial": ("Trials", "/practice/trials"),
    "list_trials": ("Trials", "/practice/trials"),
    "named_queries": ("SQL", "/sql"),
    "run_query": ("SQL", "/sql"),
}
# A button on the page whose notes mention it.
_BUTTONS = {"assign_trial": "Assign", "withdraw_trial_heat": "Withdraw"}
# What only a terminal does.
_COMMANDS = {
    "back_up_store": "db backup",
    "draft_mapping": "init",
    "ingest_mapping": "ingest",
    "upgrade_store": "db upgrade",
}
# The label of an argument's field, where that is not the argument's own name.
_LABELS = {
    "changes": "Settings",
    "confidence": "Least pass chance",
    "constraints": "Rules to keep",
    "costs": "Prices",
    "location": "--db",
    "maximize": "Goal",
    "minimize": "Goal",
    "require": "Limits",
    "since": "From",
    "until": "To",
    "vary": "What may vary",
}
_MARK = re.compile("\0(\\d+)\0")


def plain(message: str) -> str:
    """For the library's messages and notes, and never for users' data."""
    return platctl.reworded(message, _field, lambda function, _: _page_name(function))


def linked(message: str) -> Markup:
    """As `plain`, with a link where the message names a page. All else is escaped."""

    links: list[Markup] = []

    def mark(function: str, arguments: list[platctl.Argument]) -> str:
        if function not in _PAGES:
            return _page_name(function)
        if function == "exclude" and arguments:  # the page lists only what a model suspects
            return "the command “platctl datasets exclude”"
        links.append(Markup('<a href="{1}">{0}</a>').format(*_page_for(function, arguments)))
        return f"\0{len(links) - 1}\0"

    parts = _MARK.split(platctl.reworded(message.replace("\0", ""), _field, mark))
    return Markup().join(links[int(p)] if n % 2 else escape(p) for n, p in enumerate(parts))


def _page_for(function: str, arguments: list[platctl.Argument]) -> tuple[str, str]:
    """A quality page takes its function's own arguments."""
    given, (name, path) = {each.name: each.value for each in arguments}, _PAGES[function]
    if function == "explain" and "heat" in given:
        return "the heat’s page", address("/heat", name=given["heat"])
    if function in ("check_proposal", "end_proposal") and "run_id" in given:
        name = "what came of it" if function == "check_proposal" else "“End it”"
        return name, address(f"{path}/{given['run_id']}/check", rank=given.get("rank"))
    if function == "plan_trial" and "vary" in given:
        limits = given.pop("require", None)
        given |= {"property": given.pop("properties", None), "name": None}
        given["require"] = "; ".join(limits) if isinstance(limits, list) else limits
        return "the trial planner", address(path, **given)
    if function == "explain" and "since" in given:
        name, path = "What changed", "/quality/changes"
    return name, address(path, **given) if path.startswith("/quality/") else path


def for_programs(message: str) -> str:
    """An argument is a key of the request, and keeps its name."""

    def key(argument: platctl.Argument) -> str:
        return f'"{argument.name}"' + (f" = {argument.value!r}" * (argument.value is not None))

    return platctl.reworded(message, key, lambda function, _: _page_name(function))


def label(name: str) -> str:
    """An argument's or a column's name, as a person would write it."""
    words = name.replace("_", " ")
    return _LABELS.get(name, words[:1].upper() + words[1:])


def unit_of(name: str, unit: str | None) -> str:
    """None is worth repeating after hardness HB, or after a name such as "Width (mm)"."""
    return "" if unit is None or unit == name or name.endswith((f"({unit})", f"[{unit}]")) else unit


def inequalities(limits: str) -> str:
    """For limits that are only read. One that is to be typed keeps its <= and >=."""
    return re.sub(" ?>= ?", " ≥ ", re.sub(" ?<= ?", " ≤ ", limits))


def _field(argument: platctl.Argument) -> str:
    if argument.value is None or isinstance(argument.value, bool):
        return f"“{label(argument.name)}”"
    value = f"{argument.value:.12g}" if isinstance(argument.value, float) else argument.value
    return f"“{label(argument.name)}: {value}”"


def _page_name(function: str) -> str:
    if function in _PAGES:
        return f"“{_PAGES[function][0]}”"
    if function in _BUTTONS:
        return f"“{_BUTTONS[function]}”"
    return f"the command “platctl {_COMMANDS.get(function, function)}”"
