"""A connector's named tables, each with what `common` says for all."""

from typing import Any

from pydantic import SerializeAsAny, ValidationError
from pydantic_core import InitErrorDetails

from layercrawl.connectors.base import ConnectorSettings
from layercrawl.connectors.tables.base import Table
from layercrawl.connectors.tables.records import UNNAMED
from layercrawl.errors import suggestion
from layercrawl.values import problem, problems_at, typed

COMMON = "common"


class TablesSettings(ConnectorSettings):
    tables: dict[str, SerializeAsAny[ConnectorSettings]]


def names_tables(written: Any) -> bool:
    if not isinstance(written, dict) or isinstance(written.get("type"), str):
        return False
    return any(isinstance(table, dict) and "type" in table for table in written.values())


def read_connector(written: Any) -> ConnectorSettings:
    """A connector by its name or its settings, one table, or named tables."""
    if isinstance(written, ConnectorSettings):
        return written
    if isinstance(written, dict) and "fallback" in written:
        raise problems_at({"fallback": "this belongs to the layer. Put it beside `connector`, not inside."})
    if names_tables(written):
        return TablesSettings(type="tables", tables=_read_tables(written))
    chosen, settings = typed("connectors", written)
    if chosen.Settings is TablesSettings:
        raise ValueError("list the tables by name, each with a `type` of its own.")
    valid: ConnectorSettings = chosen.Settings.model_validate(settings)
    return TablesSettings(type="tables", tables={UNNAMED: valid}) if issubclass(chosen, Table) else valid


def _read_tables(written: dict[str, Any]) -> dict[str, ConnectorSettings]:
    if loose := [name for name, table in written.items() if not isinstance(table, dict | None)]:
        raise problems_at(dict.fromkeys(loose, f"among named tables, a setting belongs in a table or in `{COMMON}`."))
    common = written.get(COMMON) or {}
    tables, usable, problems = {}, set[str](), list[InitErrorDetails]()
    for name, own in written.items():
        if name == COMMON:
            continue
        own = own or {}
        try:
            chosen, _ = typed("connectors", common | own)
            if not issubclass(chosen, Table):
                raise problems_at({"type": "this is a whole connector, and cannot be one of several tables."})
            usable |= set(known := chosen.Settings.known_keys())
            tables[name] = chosen.Settings.model_validate(
                _filled({key: common[key] for key in known & common.keys()}, own)
            )
        except ValidationError as error:
            for each in error.errors():
                is_common = bool(each["loc"]) and each["loc"][0] in common and each["loc"][0] not in own
                problems.append(problem((COMMON if is_common else name, *each["loc"]), each))
    if problems:
        raise ValidationError.from_exception_data("tables", problems)
    if not tables:
        raise problems_at({COMMON: "no table uses this. Add one by its name."})
    if unknown := [key for key in common if key not in usable]:
        details = [problem((COMMON, key), f'unknown key "{key}". {suggestion(key, usable)}') for key in unknown]
        raise ValidationError.from_exception_data("tables", details)
    return tables


def _filled(common: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A table's own settings win. Its headers and the like add to the common ones, and an empty key takes one away."""
    filled = common | own
    for key, value in own.items():
        if isinstance(value, dict) and isinstance(common.get(key), dict) and "type" not in value:
            filled[key] = {name: item for name, item in (common[key] | value).items() if item is not None}
    return filled
