"""What the loader asks, as a question with its answers. An answer fills in fields of the form."""

from dataclasses import dataclass, field

import platctl
from platctl import Code
from platctl_web.pages.data import words

_OF_READING = {
    "decimal": ("Which is the decimal mark?", words.DECIMALS),
    "date_order": ("In which order are its dates written?", words.DATE_ORDERS),
    "encoding": ("In which encoding was it saved?", words.ENCODINGS),
}
_UNITS = {
    "fraction": "Fractions: 0.22 means 22%",
    "%": "Percent: 0.22 means 0.22%",
    "h:mm": "Hours and minutes",
    "mm:ss": "Minutes and seconds",
}
_NAMING = ("properties", "composition", "parameters", "categories")
Answers = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Question:
    """`answers` are by their label. One about a column stands at its position `at`, and may point
    to its `control`. One that `stops` the load must be answered; the others are offers."""

    cause: str
    ask: str
    answers: Answers = field(default_factory=dict)
    at: int | None = None
    control: str | None = None
    stops: bool = True


def questions(preview: platctl.Preview) -> list[Question]:
    asked = [_of_problem(preview.problem, preview.columns)] if preview.problem else []
    return [*asked, *_of_markers(preview), *_of_results(preview.columns)]


def answer(preview: platctl.Preview, pressed: str | None) -> dict[str, str]:
    """The fields that a button fills in. Its value has the numbers of question and answer."""
    for number, question in enumerate(questions(preview)):
        for place, fields in enumerate(question.answers.values()):
            if pressed == f"{number}.{place}":
                return fields
    return {}


def _of_problem(error: platctl.PlatctlError, columns: list[platctl.ColumnView]) -> Question:
    cause, remedy, argument = words.worded(error.cause), words.worded(error.remedy), error.argument
    if "`replace=True`" in error.remedy:
        modes = {"Replace": "replace", "Add": "append"}
        offered = {text: {"mode": m} for text, m in modes.items() if f"`{m}=" in error.remedy}
        return Question(cause, remedy, offered)
    if argument == "sheet":
        sheets = {str(title): {"sheet": str(title)} for title in error.candidates}
        ask = "Which sheet holds the data?" if sheets else "It has no sheets."
        return Question(cause, ask, sheets or {"Read it without": {"sheet": ""}})
    if argument == "header":
        ask = "Has the file no header? Its columns are then numbered, and you name them below."
        return Question(cause, ask, {"It has no header": {"header": "none"}})
    if argument in _OF_READING:
        ask, labels = _OF_READING[argument]
        values = labels if argument == "encoding" else map(str, error.candidates)
        return Question(cause, ask, {labels[value]: {argument: value} for value in values})
    headers = [column.header for column in columns]
    if error.fields.get("column") not in headers:
        return Question(cause, remedy)
    at = headers.index(error.fields["column"])
    if argument == "ignore":
        rivals = {
            f"Ignore {h}": {f"role.{headers.index(str(h))}": "ignored"} for h in error.candidates
        }
        return Question(cause, "Give one another name, or ignore one.", rivals, at, "name")
    ask, answers, control = _of_column(error, columns[at], at)
    answers["Ignore this column"] = {f"role.{at}": "ignored"}
    return Question(cause, ask or remedy, answers, at, control)


def _of_column(
    error: platctl.PlatctlError, column: platctl.ColumnView, at: int
) -> tuple[str, Answers, str]:
    """What to ask where the loader's remedy will not do, the answers, and the field at fault."""
    if error.argument == "units":
        units = [str(option).rpartition("=")[2] for option in error.candidates]
        units = [unit for unit in units or [str(column.stored_in)] if unit != "None"]
        labels = _UNITS if len(units) > 1 and units[0] in _UNITS else {}
        answers = {labels.get(u, f"It is in {u}"): {f"unit.{at}": u} for u in units}
        ask = "In which unit are its cells? You can also type one under “Unit”."
        return (
            ask + " If it is something else, rename it." * (not error.candidates),
            answers,
            "unit",
        )
    if error.argument == "stored_units":
        ask = "In which unit are the stored values? Type it, or store this under another name."
        same = {f"stored_unit.{at}": column.stored_in or ""}
        return ask, {f"They are in {column.stored_in} too": same}, "stored_unit"
    if "load_id" in error.fields:
        ask = "Give it the role that it had then, or confirm the one that it has here."
        return ask, {f"It is {_as_shown(column)}": {f"role.{at}": column.role}}, "role"
    if word := error.fields.get("word"):
        ask = "Is that a marker for “not measured”, or does the column hold codes?"
        marker = {f"“{word[:40]}” means not measured": {f"missing.{at}": word}}
        codes = {"It holds codes": {f"role.{at}": "category"}}
        return ask, ({} if {*word} & {*"=;"} else marker) | codes, "missing"
    if error.code == Code.BAD_VALUES and "`units=" in error.remedy:
        ask = (
            "Is the unit right? Type the true one, or your marker for “not measured”. If this is"
            f" not {column.name}, give it another name."
        )
        return ask, {}, "unit"
    if error.cause.endswith("built-in property."):
        return "", {"It is a lab result": {f"role.{at}": "property"}}, "name"
    return "", {}, "name" if error.argument in _NAMING else "role"


def _as_shown(column: platctl.ColumnView) -> str:
    return f"the {words.ROLES[column.role].lower()} {column.name or ''}".strip()


def _of_markers(preview: platctl.Preview) -> list[Question]:
    def question(word: str, count: int) -> Question:
        cause = f"“{word}” stands among the numbers of {platctl.counted(count, 'column')}."
        markers = "; ".join([*preview.choices.reading.missing, word])
        yes = {f"“{word}” means not measured": {"missing": markers}}
        ask = "Unless it is a marker, it is rejected, or makes its column one of text."
        return Question(cause, ask, yes, stops=False)

    return [question(*marker) for marker in preview.markers.items()]


def _of_results(columns: list[platctl.ColumnView]) -> list[Question]:
    if not columns or any(column.role == "property" for column in columns):
        return []
    cause = "No column is a lab result yet, so these rows cannot train a model."
    found = {at: column for at, column in enumerate(columns) if column.result}
    if not found:
        ask = "Give each that a model should predict the role “Lab result”, and a name such as Rm."
        return [Question(cause, ask, stops=False)]
    fields = {f"role.{at}": "property" for at in found}
    fields |= {f"name.{at}": str(c.result) for at, c in found.items() if c.result != c.name}
    pairs = (c.header + f" as {c.result}" * (c.result != c.header) for c in found.values())
    ask = f"These are named like results: {platctl.listing(pairs, 12)}."
    return [Question(cause, ask, {"Take them as lab results": fields}, stops=False)]
