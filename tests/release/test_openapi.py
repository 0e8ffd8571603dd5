"""Nothing that a released `/openapi.json` promised is gone."""

import copy
import json
from pathlib import Path

import pytest

RELEASED = json.loads((Path(__file__).with_name("0.1.0") / "openapi.json").read_text())
LEAST, MOST = ("minimum", "exclusiveMinimum", "minLength", "minItems"), ("maximum", "maxLength", "maxItems")
# CHANGELOG.md has the upgrade step for each.
BROKEN_ON_PURPOSE = {
    "Result.score may be null",
    "Result.manhattan_distance may be null",
    *(f"{model}.{field} may be null" for model in ("Review", "Resolved") for field in ("validation_id", "account_id")),
}


@pytest.fixture
def database():
    return "sqlite"


def broken_promises(old, new):
    for path, operations in old["paths"].items():
        for method, then in operations.items():
            name, now = then["operationId"], new["paths"].get(path, {}).get(method, {})
            if now.get("operationId") != name:
                yield f"{name} is gone"
                continue
            yield from schema_breaks(name, as_object(then), as_object(now), old, new, sent=True)
            for part, before, after in bodies(then, now):
                if after is None:
                    yield f"{name} {part} is gone"
                else:
                    yield from schema_breaks(f"{name} {part}", before, after, old, new, sent=part.startswith("request"))


def as_object(operation):
    parameters = operation.get("parameters", [])
    return {
        "properties": {parameter["name"]: parameter["schema"] for parameter in parameters},
        "required": [parameter["name"] for parameter in parameters if parameter.get("required")],
    }


def bodies(then, now):
    before, after = ({"request": one.get("requestBody", {}), **one["responses"]} for one in (then, now))
    for part, body in before.items():
        for kind, content in body.get("content", {}).items():
            yield (
                f"{part} {kind}",
                content["schema"],
                after.get(part, {}).get("content", {}).get(kind, {}).get("schema"),
            )


def schema_breaks(place, then, now, old, new, sent):
    """What a client may send, it still may. What it may count on in an answer, it still can."""
    if "$ref" in then:
        place = then["$ref"].rpartition("/")[2]
    then, now = resolved(then, old), resolved(now, new)
    if "anyOf" in then or "anyOf" in now:
        before, after = (
            {resolved(one, document).get("type"): one for one in schema.get("anyOf", [schema])}
            for schema, document in ((then, old), (now, new))
        )
        for kind in before.keys() - after.keys() if sent else after.keys() - before.keys():
            yield f"{place} {'no longer takes' if sent else 'may be'} {kind}"
        for kind in before.keys() & after.keys():
            yield from schema_breaks(place, before[kind], after[kind], old, new, sent)
        return
    if then.get("type") != now.get("type") or ("enum" in now and not set(then.get("enum", "?")) <= set(now["enum"])):
        yield f"{place} has other values"
    if sent and (
        any(now[bound] > then.get(bound, -1e99) for bound in LEAST if bound in now)
        or any(now[bound] < then.get(bound, 1e99) for bound in MOST if bound in now)
        or any(
            now[word] != then.get(word) for word in ("pattern", "default") if word in now and "properties" not in now
        )
    ):
        yield f"{place} is stricter, or has another default"
    before, after = (set(schema.get("required", [])) for schema in (then, now))
    for name in after - before if sent else before - after:
        yield f"{place}.{name} {'is now required' if sent else 'may be left out'}"
    for name, field in then.get("properties", {}).items():
        if name in now.get("properties", {}):
            yield from schema_breaks(f"{place}.{name}", field, now["properties"][name], old, new, sent)
        else:
            yield f"{place}.{name} is gone"
    for inner in ("items", "additionalProperties"):
        if isinstance(then.get(inner), dict):
            yield from schema_breaks(place, then[inner], now.get(inner) or {}, old, new, sent)


def resolved(schema, document):
    return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def test_every_released_route_field_and_value_is_still_there(branch):
    today = branch.http.get("/openapi.json").json()
    assert set(broken_promises(RELEASED, today)) == BROKEN_ON_PURPOSE
    assert RELEASED["components"]["schemas"].keys() <= today["components"]["schemas"].keys()  # Clients' class names.


def test_the_comparison_sees_what_would_break_a_client():
    changed = copy.deepcopy(RELEASED)
    schemas = changed["components"]["schemas"]
    del changed["paths"]["/v1/me"], schemas["Batch"]["properties"]["total"]
    schemas["Claim"]["required"].append("note")
    schemas["Review"]["properties"]["status"]["enum"].remove("open")
    schemas["Key"]["properties"]["person"] = {"anyOf": [{"type": "string"}, {"type": "null"}]}
    schemas["Key"]["properties"]["colour"] = {"type": "string"}
    assert set(broken_promises(RELEASED, changed)) == {
        "get_caller is gone",
        "Batch.total is gone",
        "Claim.note is now required",
        "Review.status has other values",
        "Key.person may be null",
    }
