"""What FastAPI cannot see for itself: bodies that are read as they stream, roles, and every error."""

from collections.abc import Iterable
from typing import Any

from fastapi.routing import APIRoute
from pydantic import BaseModel

from app.api.access import Needs
from app.api.forms import FILE_SCHEMA
from app.api.problems import MEDIA_TYPE, Problem
from app.api.uploads import Upload
from app.domain.roles import GRANTS

Json = dict[str, Any]
_REF = "#/components/schemas/{model}"
_ERRORS = {
    401: "The key is missing, unknown, expired or revoked.",
    403: "The key's role may not do this, or the proposal is the caller's own.",
    404: "There is nothing with that id.",
    408: "The body stopped arriving. Nothing was stored.",
    409: "It clashes with what is stored; `code` says how.",
    413: "The input is past a stated limit.",
    415: "The body is not of a type that this route takes.",
    422: "The input cannot be used; `errors` names the field and the cause. Nothing was stored.",
    503: "At capacity, or storage is unavailable. Retry after `Retry-After` seconds.",
}
_ENCODED = {"type": "string", "description": "Base64, a data URL, or signature_pad's strokes (as JSON or as text)."}


def complete(document: Json, routes: Iterable[APIRoute]) -> None:
    schemas = document["components"]["schemas"]
    for name in ("HTTPValidationError", "ValidationError"):
        schemas.pop(name, None)
    problem = Problem.model_json_schema(ref_template=_REF)
    schemas |= {**problem.pop("$defs"), "Problem": problem}
    operations = {
        operation["operationId"]: operation for path in document["paths"].values() for operation in path.values()
    }
    for route in routes:
        operation, statuses = operations[route.name], {503}
        for needed in (dependency.call for dependency in route.dependant.dependencies):
            if isinstance(needed, Needs):
                roles = [role for role, granted in GRANTS.items() if needed.permission in granted]
                operation["description"] += f"\n\nRoles: {', '.join(roles)}."
                statuses |= {401, 403}
            elif isinstance(needed, Upload):
                operation["requestBody"] = _request_body(needed.form, schemas)
        parameters = operation.get("parameters", [])
        if "requestBody" in operation:
            statuses |= {408, 413, 415, 422}
        if parameters:
            statuses |= {422, 404} if route.dependant.path_params else {422}
        if "409" in route.description or any(parameter["in"] == "header" for parameter in parameters):
            statuses.add(409)
        for parameter in parameters:
            parameter["schema"] = _not_null(parameter["schema"])
        content = {MEDIA_TYPE: {"schema": {"$ref": _REF.format(model="Problem")}}}
        operation["responses"] |= {str(s): {"description": _ERRORS[s], "content": content} for s in sorted(statuses)}


def _request_body(form: type[BaseModel], schemas: Json) -> Json:
    schema = form.model_json_schema(ref_template=_REF)
    schema.pop("$defs", None)  # Other routes have put them among the components.
    required = schema.get("required", [])
    # What must be given comes first, then the files: Swagger UI shows the fields in this order.
    names = sorted(
        schema["properties"], key=lambda name: (name not in required, "binary" not in str(schema["properties"][name]))
    )
    fields = {name: _not_null(schema["properties"][name]) for name in names}
    as_json, as_parts = form.__name__.replace("Form", "Json"), form.__name__
    schemas[as_json] = {
        **schema,
        "title": as_json,
        "properties": {name: _encoded(field) for name, field in fields.items()},
    }
    schemas[as_parts] = {
        **schema,
        "properties": {name: _part(field, name in required) for name, field in fields.items()},
    }
    kinds = {"multipart/form-data": as_parts, "application/json": as_json}
    return {
        "required": True,
        "content": {kind: {"schema": {"$ref": _REF.format(model=name)}} for kind, name in kinds.items()},
    }


def _not_null(field: Json) -> Json:
    """An optional field is left out, not sent as null."""
    if "anyOf" not in field:
        return field
    return dict(field["anyOf"][0]) | {key: value for key, value in field.items() if key not in ("anyOf", "default")}


def _encoded(field: Json) -> Json:
    if field.get("items") == FILE_SCHEMA:
        return field | {"items": _ENCODED}
    return _ENCODED if field.get("format") == "binary" else field


def _part(field: Json, required: bool) -> Json:
    if "$ref" in field:
        field = {"type": "string", "description": field["description"]}
    # Without an empty example, Swagger UI fills an optional field with "string" or 0, and sends that.
    return field if required or "default" in field else {**field, "examples": [""]}
