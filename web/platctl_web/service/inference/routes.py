"""The protocol's addresses."""

from typing import Any

from fastapi import APIRouter, Request, Response

import platctl
from platctl_web.service import answers
from platctl_web.service.answers import reply
from platctl_web.service.asking import in_lane, json_object, unknown_key, unpacked
from platctl_web.service.inference.served_model import ServedModel
from platctl_web.service.inference.tensors import parameters_of, read_tensors
from platctl_web.shell.forms import refusal
from platctl_web.shell.visit import Visit, Visiting

routes = APIRouter(include_in_schema=False)  # the protocol has its own schema
_JSON_LENGTH = "Inference-Header-Content-Length"
_KEYS = ["id", "inputs", "outputs", "parameters"]
_ARGUMENTS = ["require", "level", "dimension", "condition"]
# What stock clients send of their own accord.
_CLIENTS_OWN = ["binary_data_output", "content_type", "headers", "priority", "timeout"]


@routes.get("")
async def server(request: Request) -> Response:
    about = {"name": "platctl", "version": request.app.version}
    return reply(about | {"extensions": ["binary_tensor_data"]})


@routes.get("/health/live")
async def live() -> Response:
    """Clients disagree on which key they read."""
    return reply({"live": True, "ready": True})


@routes.get("/health/ready")
async def ready(visit: Visiting) -> Response:
    try:
        await in_lane(visit.request, "health", lambda: visit.state)
    except platctl.PlatctlError:
        return reply({"live": True, "ready": False}, 503)
    return reply({"live": True, "ready": True})


@routes.get("/models/{name}")
@routes.get("/models/{name}/versions/{version}")
def metadata(visit: Visiting, name: str) -> Response:
    served = _served(visit)
    versions = [str(each.record.id) for each in served.models]
    tensors = {"inputs": served.described_inputs(), "outputs": served.described_outputs()}
    return reply({"name": name, "versions": versions, "platform": "platctl"} | tensors)


@routes.get("/models/{name}/ready")
@routes.get("/models/{name}/versions/{version}/ready")
def model_ready(visit: Visiting, name: str) -> Response:
    _served(visit)
    return reply({"name": name, "ready": True})


@routes.post("/models/{name}/infer")
@routes.post("/models/{name}/versions/{version}/infer")
async def infer(visit: Visiting, name: str) -> Response:
    body = await visit.request.body()
    return await in_lane(visit.request, "predictions", lambda: _inferred(visit, name, body))


def _served(visit: Visit) -> ServedModel:
    named = visit.request.path_params
    return ServedModel.named(visit, named["name"], named.get("version"))


def _inferred(visit: Visit, name: str, body: bytes) -> Response:
    served, (asked, binary) = _served(visit), _parts(visit.request, body)
    rows = served.rows(read_tensors(asked.get("inputs"), binary))
    wanted, arguments = _wanted(served, asked), _arguments(parameters_of(asked))
    found = platctl.predict(
        visit.store, None, served.model_id, rows=rows, own_units=True, **arguments
    )
    outputs, packed = [], []
    for output, is_binary in wanted.items():
        tensor = served.output(output, found)
        if is_binary:
            packed.append(tensor.packed())
            outputs.append(tensor.heading() | {"parameters": {"binary_data_size": len(packed[-1])}})
        else:
            outputs.append(tensor.heading() | {"data": tensor.cells})
    answer: dict[str, Any] = {"model_name": name, "outputs": outputs, "parameters": _about(found)}
    if len(found.models) == 1:
        answer["model_version"] = str(found.models[0].id)
    if isinstance(asked.get("id"), str):
        answer["id"] = asked["id"]
    if not packed:
        return reply(answer)
    head = answers.encoded(answer)
    length = {_JSON_LENGTH: str(len(head))}
    return Response(b"".join([head, *packed]), 200, length, "application/octet-stream")


def _parts(request: Request, body: bytes) -> tuple[dict[str, Any], bytes]:
    """The JSON, and the tensors' bytes that follow it."""
    body = unpacked(request, body)
    stated = request.headers.get(_JSON_LENGTH, str(len(body)))
    if not (stated.isdecimal() and len(stated) < 12 and int(stated) <= len(body)):
        raise refusal(f"{_JSON_LENGTH} is {stated}.", "Give the length of the JSON.", "body")
    asked = json_object(body[: int(stated)])
    for key in asked.keys() - _KEYS:
        raise unknown_key(key, _KEYS)
    return asked, body[int(stated) :]


def _wanted(served: ServedModel, asked: dict[str, Any]) -> dict[str, bool]:
    """The outputs, and whether each is to be binary."""
    by_default, wanted = parameters_of(asked).get("binary_data_output", False), {}
    outputs = asked.get("outputs") or [{"name": name} for name in served.outputs]
    if not isinstance(outputs, list) or not all(isinstance(each, dict) for each in outputs):
        raise refusal("The outputs are no list of objects.", "Give each its name.", "outputs")
    for output in outputs:
        if (name := str(output.get("name"))) not in served.outputs:
            raise unknown_key(name, list(served.outputs), "output")
        wanted[name] = bool(parameters_of(output).get("binary_data", by_default))
    return wanted


def _arguments(parameters: dict[str, Any]) -> dict[str, Any]:
    for name in parameters.keys() - {*_ARGUMENTS, *_CLIENTS_OWN}:
        raise unknown_key(name, _ARGUMENTS, "parameter")
    given = {name: parameters[name] for name in _ARGUMENTS if parameters.get(name) is not None}
    if isinstance(given.get("require"), str):  # a parameter cannot be a list
        given["require"] = [limit for limit in given["require"].split(";") if limit.strip()]
    return given


def _about(found: "platctl.Predictions") -> dict[str, object]:
    receipt = answers.stored(found.receipt, found.notes)
    return {
        "stored": receipt["stored"],
        "run_ids": ",".join(map(str, receipt["run_ids"])),
        "notes": "\n".join(receipt["notes"]),
        "limits": "\n".join(answers.worded(found.limits)),
    }
