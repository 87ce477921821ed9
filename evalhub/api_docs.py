"""The schema as the browsable docs read it.

"Try it out" fills every field with a sample, such as `true` for `human`, and sends them all. Here
a request starts empty, and so holds only what the user has entered.
"""

from typing import Any

from drf_spectacular.generators import SchemaGenerator

_JSON = "application/json"
_FORM = "multipart/form-data"
_EMPTY: dict[str, object] = {"array": [], "object": {}, "integer": 0, "number": 0}


class EmptyRequests(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        schema = super().get_schema(request, public)
        for operations in schema["paths"].values():
            for operation in operations.values():
                if body := operation.get("requestBody"):
                    body["content"] = _emptied(body["content"], schema["components"]["schemas"])
        return schema


def _emptied(content: dict[str, Any], components: dict[str, Any]) -> dict[str, Any]:
    """What can take a file is first offered as a form, and anything else only as JSON."""
    shape = _resolved(content[_FORM]["schema"], components)
    fields = shape["properties"]
    required = shape.get("required", [])
    offered = {}
    if any(field.get("items", field).get("format") == "binary" for field in fields.values()):
        names = sorted(fields, key=lambda name: (name not in required, name != "file"))
        blank = {name: _blank(fields[name], components) for name in names}
        offered[_FORM] = {"schema": shape | {"properties": blank}}
    if _JSON in content:
        example = {name: _EMPTY.get(fields[name].get("type"), "") for name in required}
        offered[_JSON] = content[_JSON] | {"example": example}
    return offered


def _blank(field: dict[str, Any], components: dict[str, Any]) -> dict[str, Any]:
    field = _resolved(field, components)
    if "enum" in field:  # a list would show its first choice
        return {"type": "string", "enum": ["", *map(str, field["enum"])], "example": ""}
    return field | {"example": [] if field.get("type") == "array" else ""}


def _resolved(part: dict[str, Any], components: dict[str, Any]) -> dict[str, Any]:
    reference = part.get("allOf", [part])[0].get("$ref")
    return components[reference.rpartition("/")[2]] if reference else part
