"""How a model's grade offsets and level read in the terminal."""

from typing import TYPE_CHECKING

from platctl_cli import output
from platctl_cli.views.model_views import heading

if TYPE_CHECKING:
    import polars as pl


def signed(values: "pl.Series") -> list[str]:
    """With their signs, and to three digits of the largest."""
    largest = max(map(abs, values))
    decimals = max(0, 2 - int(f"{largest:e}".partition("e")[2])) if largest else 0
    return [f"{value:+z.{decimals}f}" if largest else "0" for value in values]


def print_grades(grades: "pl.DataFrame", simulated: bool) -> None:
    if grades.is_empty():
        return
    columns = {"grade": list(grades["grade"].unique(maintain_order=True).fill_null("(none)"))}
    for (name, unit), part in grades.partition_by("property", "unit", as_dict=True).items():
        cells = zip(signed(part["offset"]), part["scatter"], strict=True)
        title = f"{name} ({unit})" if unit else str(name)
        columns[title] = [f"{offset:>7}  ×{scatter:.2f}" for offset, scatter in cells]
    output.say()
    title = heading("Grades: offset and scatter", simulated)
    output.rows(list(columns), zip(*columns.values(), strict=True), title=title)
    output.legend("offset", ("scatter", "grade_scatter"))


def print_level(level: "pl.DataFrame", simulated: bool) -> None:
    if level.is_empty():
        return
    figures, day = level["lowest", "highest", "newest", "undated"], f"{level['time'][0]:%Y-%m-%d}"
    output.say()
    if not figures.to_numpy().any():
        output.say(f"The level was steady up to {day}: no campaign or trend shows in the errors.")
        return
    output.rows(
        ["property", "unit", "lowest", "highest", f"on {day}", "for an undated heat"],
        [
            (*names, *signed(row))
            for names, row in zip(
                level["property", "unit"].rows(), figures.transpose(), strict=True
            )
        ],
        title=heading("Level", simulated),
    )
    output.legend("level")


def print_changes(changes: "pl.DataFrame", simulated: bool) -> None:
    levels = changes["level_before", "level"].transpose()
    output.say()
    output.rows(
        ["property", "unit", "heats", "level was", "level", "interval was", "interval"],
        [
            (
                *(row[key] for key in ("property", "unit", "heats")),
                *signed(level),
                *(f"±{output.number(row[key], 3)}" for key in ("half_width_before", "half_width")),
            )
            for row, level in zip(changes.to_dicts(), levels, strict=True)
        ],
        title=heading("Level and mean 90% interval of coming heats", simulated),
    )
    output.legend("level")
