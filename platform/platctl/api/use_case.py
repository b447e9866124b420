"""What every function of the API does around its own work: check the arguments, and log."""

import inspect
import logging
import time
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError

from platctl.arguments import STRICTNESS, usage_error
from platctl.errors import Code, PlatctlError, UsageError
from platctl.progress import silent

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_log = logging.getLogger("platctl.api")


def use_case(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """The function gets each argument as its annotation checks and converts it."""
    signature, name = inspect.signature(function), function.__name__

    @cache  # one at a time, since a command should not pay for arguments that it leaves out
    def adapter(argument: str) -> TypeAdapter[Any]:
        hint = get_type_hints(function, include_extras=True)[argument]
        return TypeAdapter(tuple[hint], config=STRICTNESS | {"defer_build": False})  # type: ignore[valid-type]

    def checked(argument: str, value: object) -> object:
        default = signature.parameters[argument].default
        if value is default or (value is None and (default is False or default is silent)):
            return default
        try:
            return adapter(argument).validate_python((value,))[0]
        except ValidationError as error:
            raise usage_error(error, argument) from None

    @wraps(function)
    def call(*positional: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        try:
            given = signature.bind(*positional, **named)
        except TypeError as error:
            remedy = f"help(platctl.{name}) lists its arguments."
            raise UsageError(f"{name}: {error}.", remedy, code=Code.INVALID_ARGUMENT) from None
        start = time.monotonic()
        try:
            given.arguments = {key: checked(key, value) for key, value in given.arguments.items()}
            result = function(*given.args, **given.kwargs)
        except PlatctlError as error:
            _log.info("%s failed (%s): %s", name, error.code, error)
            raise
        _log.info("%s took %.2f s", name, time.monotonic() - start)
        return result

    return call
