"""The loader's roles, steps and messages in the words of the upload's page."""

import re

import platctl
from platctl_web.shell import wording

ROLES = {
    "property": "Lab result",
    "composition": "Composition",
    "parameter": "Parameter",
    "category": "Category",
    "heat": "Heat",
    "billet": "Billet",
    "sample": "Sample",
    "grade": "Grade",
    "time": "Time",
    "dimension": "Dimension",
    "condition": "Condition",
    "void": "Void",
    "ignored": "Ignored",
}
STEPS = {
    step: wording.label(step)
    for step in (
        *("other", "casting", "hydrogen_removal", "reheating", "rolling_mill"),
        *("continuous_mill", "cooling_bed", "composition"),
    )
}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "gb18030": "Simplified Chinese (GBK)",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
DECIMALS = {".": "Point, as in 0.52", ",": "Comma, as in 0,52"}
DATE_ORDERS = {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}
MODES = {"replace": "Replace them", "append": "Keep them, and add these"}

_ROLE_OF_ARGUMENT = {role: role for role in ROLES} | {
    "properties": "property",
    "parameters": "parameter",
    "categories": "category",
    "ignore": "ignored",
}
_FIELDS = {
    "missing": "“Not measured”",
    "decimal": "“Decimal mark”",
    "date_order": "“Dates”",
    "units": "“Unit”",
    "stored_units": "“Unit of the stored values”",
    "replace": "“Replace”",
    "append": "“Add”",
}
_ASIDES = re.compile(r" \((in a mapping, [^()]*|`store=`)\)")
_STEP_NOTE = re.compile(r"^Given the step (\w+)")
_ENCODING_NOTE = re.compile(r"(?<=^Encoding: )([\w-]+?)(-sig)?(?=\.)")


def worded(message: str) -> str:
    """What this leaves, such as the mention of a function, the filter `message` words."""
    text = _STEP_NOTE.sub(lambda step: step[0].replace("_", " "), _ASIDES.sub("", message))
    text = _ENCODING_NOTE.sub(lambda code: ENCODINGS.get(code[1], code[0]), text)
    for give, choose in (("Give", "Choose"), ("give", "choose")):
        text = text.replace(f"{give} `replace=", f"{choose} `replace=")
    return platctl.reworded(text, _control, lambda function, given: None)


def _control(argument: platctl.Argument) -> str | None:
    value = str(argument.value or "")
    if role := _ROLE_OF_ARGUMENT.get(argument.name):
        return f"the role “{ROLES[role]}”" + " under another name" * value.startswith("NAME=")
    if argument.name == "units" and value:
        unit = value.rpartition("=")[2]
        return "its unit" if unit == "UNIT" else f"the unit {unit}"
    return _FIELDS.get(argument.name)
