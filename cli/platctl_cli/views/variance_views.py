"""Where a property's scatter comes from, for people."""

from collections.abc import Collection

import platctl
from platctl_cli import output
from platctl_cli.output import Format
from platctl_cli.views.model_views import heading


def print_variance(found: "platctl.Variance", tables: Collection[str], form: Format) -> None:
    title = heading(f"Scatter of {found.property} in {found.basis}", found.simulated)
    output.say(title, "bold", form=form)
    for finding in found.findings:
        output.say(finding, form=form)
    if found.next_step:
        output.say(f"Next step: {found.next_step}", form=form)
    if form == Format.TABLE:
        if "source" in tables and len(found.rows):
            _sources(found)
        if "step" in tables and len(found.steps):
            output.say()
            title = "By process step" + ", within a grade" * ("grade" in found.rows["source"])
            steps = ((step.replace("_", " "), _share(share)) for step, share in found.steps.rows())
            output.rows(["process step", "share of variance"], steps, title=title)
        if "parameter" in tables and len(found.parameters):
            _parameters(found, every=len(tables) == 1)
        output.say()
    for note in found.notes:
        output.relay(note, form=form)


def _sources(found: "platctl.Variance") -> None:
    has_grades, labels = "grade" in found.rows["source"], found.sources.labels
    rows = [
        (
            labels[row["source"]].lower(),
            _figure(row["sd"]) if row["sd"] else "none shows",
            row["sd_high"] and f"{_figure(row['sd_low'])} to {_figure(row['sd_high'])}",
            _share(row["share"]),
            _share(row["share_within_grade"]) if has_grades else None,
        )
        for row in found.rows.to_dicts()
    ]
    output.say()
    sd = f"sd ({found.unit})" if found.unit else "sd"
    output.rows(["source", sd, "90% interval", "share of variance", "within a grade"], rows)


def _parameters(found: "platctl.Variance", every: bool) -> None:
    shown = found.parameters if every else found.parameters.drop_nulls("halved_sd")
    if shown.is_empty():
        return

    def failing(chance: float | None) -> str | None:
        return None if chance is None else found.failure_text(chance)

    today = shown.row(0, named=True)
    rows: list[tuple[object, ...]] = [
        ("today", None, None, _figure(today["sd"]), failing(today["failure_chance"]), None)
    ]
    for row in shown.to_dicts():
        scatter = row["scatter"] and f"{_figure(row['scatter'])} {row['parameter_unit'] or ''}"
        halved = _figure(row["halved_sd"]), failing(row["halved_failure_chance"])
        verdict = (row["verdict"] or "not judged").replace("_", " ")
        rows.append((row["parameter"], _share(row["share"]), scatter or None, *halved, verdict))
    output.say()
    sd = f"sd ({found.unit})" if found.unit else "sd"
    title = f"{found.property} if an input's scatter were halved"
    output.rows(["input", "share", "its sd today", sd, "failures", "influence"], rows, title=title)
    output.legend(*(v for v in shown["verdict"].drop_nulls() if v != "supported"))


def _figure(value: float | None) -> str | None:
    """With its trailing zeros, so that neighbours compare."""
    if value is None:
        return None
    return f"{value:#.3g}" if 0.001 <= value < 99.9 else output.number(value, 3)


def _share(share: float | None) -> str | None:
    return None if share is None else f"{share:z.1%}"
