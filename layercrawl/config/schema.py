"""The config's JSON Schema, for editors. It describes what may be written, which is more than the models hold."""

from importlib.metadata import entry_points
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from layercrawl.config.models import Config
from layercrawl.connectors.tables.base import Table
from layercrawl.connectors.tables.settings import COMMON, TablesSettings

FILE_NAME = "layercrawl.schema.json"
_TEXT: JsonSchemaValue = {"type": ["string", "number", "boolean"]}  # every scalar is read as text
_QUOTED: JsonSchemaValue = {"type": "string", "pattern": r"\$\{\w+\}|^[-+]?[0-9][0-9_.e-]*$"}
_EMPTY: JsonSchemaValue = {"type": "null"}


class _AsWritten(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return _TEXT.copy()

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), _QUOTED]}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().float_schema(schema), _QUOTED]}

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        """A validator that runs first is there to accept a shorter or a looser form."""
        inner, wrapped = super().function_before_schema(schema), schema["schema"]
        if "json_schema_input_schema" in schema:
            return inner
        if wrapped["type"] == "list":
            return {"anyOf": [inner["items"], inner]}
        if "$ref" in inner or wrapped["type"] == "literal":
            return {"anyOf": [_TEXT, inner]}
        if wrapped["type"] == "datetime":
            return {"type": "string", "examples": ["2026-01-31"]}
        return inner if inner.get("type") == "object" else _TEXT.copy()

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "object", "additionalProperties": _or_empty(self.generate_inner(schema["values_schema"]))}

    def model_fields_schema(self, schema: Any) -> JsonSchemaValue:
        fields = super().model_fields_schema(schema)
        keys = {name: _or_empty(value) for name, value in fields["properties"].items()}
        return fields | {"properties": keys, "additionalProperties": False}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def config_schema() -> dict[str, Any]:
    connectors, samplers = (
        {point.name: point.load() for point in sorted(entry_points(group=f"layercrawl.{group}"), key=str)}
        for group in ("connectors", "samplers")
    )
    settings = {name: each.Settings for name, each in connectors.items() if each.Settings is not TablesSettings}
    models: list[type[BaseModel]] = [Config, *settings.values(), *samplers.values()]
    references, schema = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(models)],
        ref_template="#/definitions/{model}",
        schema_generator=_AsWritten,
    )
    definitions = schema["$defs"]

    def defined(model: type[BaseModel]) -> JsonSchemaValue:
        return dict(definitions[references[model, "validation"]["$ref"].rpartition("/")[2]])

    # In named tables, any key may come from `common`.
    tables: dict[str, JsonSchemaValue] = {
        name: defined(each) | {"required": []} for name, each in settings.items() if issubclass(connectors[name], Table)
    }
    any_table = {key: value for each in tables.values() for key, value in each["properties"].items()}
    table = _or_empty(_by_type(tables, has_bare_names=False, otherwise={"properties": any_table}))
    named = {"properties": {COMMON: {"properties": any_table}}, "additionalProperties": table}
    definitions["Connector"] = _by_type({name: defined(each) for name, each in settings.items()}, otherwise=named)
    definitions["AnySampler"] = _by_type({name: defined(each) for name, each in samplers.items()})
    sampler = {"$ref": "#/definitions/AnySampler"}
    definitions["Layer"]["properties"] |= {
        "connector": {"$ref": "#/definitions/Connector"},
        "fallback": _or_empty({"$ref": "#/definitions/Connector"}),
        "sampler": _or_empty({"anyOf": [sampler, {"type": "array", "items": sampler}]}),
    }
    config = defined(Config)
    config["properties"] |= {
        "sampler": _or_empty(sampler),
        "layer": config["properties"]["layers"] | {"doNotSuggest": True},
    }
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "layercrawl.yaml"}
    return config | heading | {"definitions": definitions}


def _by_type(
    choices: dict[str, JsonSchemaValue], *, has_bare_names: bool = True, otherwise: JsonSchemaValue | None = None
) -> JsonSchemaValue:
    """A plug-in's name, or settings whose `type` decides the other keys."""
    names = {"enum": list(choices)}
    cases = [{"if": {"properties": {"type": {"const": name}}}, "then": each} for name, each in choices.items()]
    typed = {
        "type": "object",
        "properties": {"type": names},
        "if": {"required": ["type"]},
        "then": {"allOf": cases},
        "else": otherwise or {"required": ["type"]},
    }
    return {"anyOf": [names, typed]} if has_bare_names else typed


def _or_empty(schema: JsonSchemaValue) -> JsonSchemaValue:
    """A key that is left empty keeps its default."""
    default = {"default": schema["default"]} if isinstance(schema.get("default"), str | int | float) else {}
    return {"anyOf": [*(each for each in _choices(schema) if each != _EMPTY), _EMPTY]} | default


def _choices(schema: JsonSchemaValue) -> list[JsonSchemaValue]:
    """pydantic leaves bounds under its own names, which are no part of JSON Schema."""
    bare = {key: value for key, value in schema.items() if key not in ("default", "ge", "gt", "lt")}
    return [choice for each in bare["anyOf"] for choice in _choices(each)] if list(bare) == ["anyOf"] else [bare]
