"""The kinds of value that settings take. YAML's scalars arrive as text, and each setting reads its own."""

import re
from collections.abc import Callable, Set
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, model_validator
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from layercrawl.errors import ConfigError, closest, suggestion
from layercrawl.naming import LAYER_NAME
from layercrawl.plugins import plugin

T = TypeVar("T")


_PLAIN_WORDS = {
    "missing": "this is needed.",
    "model_type": "expected settings here, as `key: value`.",
    "dict_type": "expected settings here, as `key: value`.",
    "string_type": "expected a single value here.",
    "string_too_short": "this must not be empty.",
    "float_parsing": "expected a number, such as 0.5.",
}


def explain(error: ErrorDetails) -> str:
    if error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        return f'unknown value "{error["input"]}". {suggestion(str(error["input"]), choices)}'
    return _PLAIN_WORDS.get(error["type"]) or error["msg"].removeprefix("Value error, ").replace("Input", "this")


def problem(place: tuple[str | int, ...], cause: str | ErrorDetails) -> InitErrorDetails:
    text = cause if isinstance(cause, str) else explain(cause)
    return InitErrorDetails(type=PydanticCustomError("setting", "{text}", {"text": text}), loc=place, input=None)


def problems_at(problems: dict[str, str]) -> ValidationError:
    """An error for a model's validator to raise, which points at some of its keys."""
    return ValidationError.from_exception_data("settings", [problem((key,), text) for key, text in problems.items()])


def typed(group: Literal["connectors", "samplers"], written: Any) -> tuple[Any, dict[str, Any]]:
    """The plug-in that a bare name or a `type` chooses, and its settings."""
    settings = {"type": written} if isinstance(written, str) else written
    if not isinstance(settings, dict):
        raise ValueError("expected a name, or settings that include `type`.")
    if not isinstance(settings.get("type"), str):
        near = [key for key in settings if key != "type" and closest(key, ["type"])]
        raise problems_at(
            {near[0]: f'unknown key "{near[0]}". Did you mean "type"?'} if near else {"type": "this is needed."}
        )
    try:
        return plugin(group, settings["type"]), settings
    except ConfigError as error:
        raise (ValueError(str(error)) if isinstance(written, str) else problems_at({"type": str(error)})) from None


class Strict(BaseModel):
    """Settings in which an unknown key is an error, and a key left empty keeps its default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = cls.known_keys()
        if unknown := [key for key in data if key not in known]:
            raise problems_at({key: f'unknown key "{key}". {suggestion(key, known)}' for key in unknown})
        return {key: value for key, value in data.items() if value is not None}

    @classmethod
    def known_keys(cls) -> set[str]:
        return {field.alias or name for name, field in cls.model_fields.items()}

    def require_only(self, needed: Set[str], optional: Set[str], *, by: str) -> None:
        """For settings whose `type` decides which of the others make sense."""
        given = self.model_fields_set - {"type"}
        problems = dict.fromkeys(sorted(needed - given), f"{by} needs this.")
        problems |= {name.rstrip("_"): f"{by} does not use this." for name in sorted(given - needed - optional)}
        if problems:
            raise problems_at(problems)


def _whole_number(value: Any) -> Any:
    # 1.000 is a thousand to half of our users, and one to the rest.
    if isinstance(value, str) and not re.fullmatch(r"[-+]?[0-9][0-9_]*", value):
        raise ValueError(f'"{value}" is not a whole number. Write digits only, such as 1000.')
    return value


def parse_time(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _moment(*, end_of_day: bool) -> Callable[[Any], Any]:
    def read(value: Any) -> datetime:
        try:
            moment = parse_time(str(value))
        except (ValueError, OverflowError):
            raise ValueError(f'"{value}" is not a date. Write it as 2026-01-31 or 2026-01-31T18:00+01:00.') from None
        is_whole_day = len(str(value)) <= len("2026-01-31")
        return moment + timedelta(days=1, microseconds=-1) if end_of_day and is_whole_day else moment

    return read


def _amount(units: dict[str, float], examples: str) -> Callable[[Any], float]:
    def read(value: Any) -> float:
        match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([a-z]*)", str(value).lower())
        if not match or match[2] not in units:
            raise ValueError(f'"{value}" cannot be read. Write it like {examples}.')
        return float(match[1]) * units[match[2]]

    return read


def _layer_name(value: Any) -> Any:
    if not re.fullmatch(LAYER_NAME, str(value)):
        raise ValueError(f'"{value}" cannot name a layer. Use letters, digits, "_" and "-".')
    return value


_SECONDS = {"": 1.0, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_MEGABYTES = {"m": 1.0, "mb": 1, "g": 1024, "gb": 1024}

Whole = Annotated[int, BeforeValidator(_whole_number, json_schema_input_type=int)]
Count = Annotated[Whole, Field(ge=0, lt=2**62)]
Size = Annotated[Whole, Field(ge=1, lt=2**62)]
Since = Annotated[datetime, BeforeValidator(_moment(end_of_day=False))]
Until = Annotated[datetime, BeforeValidator(_moment(end_of_day=True))]
Seconds = Annotated[float, BeforeValidator(_amount(_SECONDS, "90s, 30m, 6h or 2d")), Field(gt=0)]
Megabytes = Annotated[int, BeforeValidator(_amount(_MEGABYTES, "1500m or 8g")), Field(ge=512)]
LayerName = Annotated[str, BeforeValidator(_layer_name)]
OneOrMore = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


def read_seconds(written: str | float, option: str) -> float:
    try:
        return float(TypeAdapter(Seconds).validate_python(written))
    except ValidationError as error:
        raise ConfigError(f"{option}: {explain(error.errors()[0])}") from None


class Window(Strict):
    """A span of time. Both ends belong to it, and a date without a zone is in UTC."""

    since: Since | None = None
    until: Until | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise problems_at({"until": "this is earlier than `since`."})
        return self

    def admits(self, moment: datetime | None) -> bool:
        return moment is None or (self.since or moment) <= moment <= (self.until or moment)
