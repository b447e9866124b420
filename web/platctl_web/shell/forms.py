"""Reading what was typed into a form, and answering it. static/js/forms.js is the other half."""

import math
import re
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import FormData

import platctl
from platctl_web.jobs.queue import Job

_MOST_FIELDS = 30_000  # a few for each column of the widest file that can be loaded
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Typed:
    """A form's fields. A fault names its field, and so is shown beside it."""

    def __init__(self, fields: FormData) -> None:
        self.fields = fields

    def text(self, name: str) -> str | None:
        """None where it is blank."""
        return next(iter(self.texts(name)), None)

    def texts(self, name: str) -> list[str]:
        given = (value.strip() for value in self.fields.getlist(name) if isinstance(value, str))
        return [text for text in given if text]

    def number(self, name: str) -> float | None:
        return None if (text := self.text(name)) is None else number(text, name)

    def is_ticked(self, name: str) -> bool:
        return name in self.fields


def number(typed: str, field: str) -> float:
    """A point or a comma may be the decimal mark."""
    text = typed.strip().replace("−", "-")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise refusal(f"{typed} could be {either}.", "Write one of those.", field)
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise refusal(f"“{typed}” is not a number.", "Write it like 0.52, without a unit.", field)
    return value


def scatter(text: str) -> tuple[str, float]:
    name, _, size = text.rpartition("=")
    if not name.strip():
        raise refusal(f"“{text}” names no parameter.", "Write it like V=0.005.", "scatter")
    return name.strip(), number(size, "scatter")


def least_chance(percent: float | None) -> float:
    if percent is None or not 50 <= percent < 100:
        cause = "The chance must be at least 50% and under 100%."
        raise refusal(cause, "Write it like 90.", "confidence")
    return percent / 100


def refusal(cause: str, remedy: str, field: str) -> platctl.UsageError:
    return platctl.UsageError(cause, remedy, code=platctl.Code.INVALID_ARGUMENT, argument=field)


def go(address: str, notice: str = "") -> JSONResponse:
    """The browser opens that address, and shows the notice there."""
    return JSONResponse({"go": address, "notice": notice})


def follow(job: Job) -> JSONResponse:
    """The form shows the job's progress, and stays as it was typed if the job fails."""
    return JSONResponse({"job": job.address}, 202)


async def _typed(request: Request) -> Typed:
    return Typed(await request.form(max_files=1, max_fields=_MOST_FIELDS))


Form = Annotated[Typed, Depends(_typed)]
