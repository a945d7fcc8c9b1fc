"""The kinds of value that settings take. YAML's scalars arrive as text, and each setting reads its own."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from layercrawl.errors import suggestion
from layercrawl.naming import LAYER_NAME

T = TypeVar("T")


def problems_at(problems: dict[str, str]) -> ValidationError:
    """An error for a model's validator to raise, which points at some of its keys."""
    details = [
        InitErrorDetails(type=PydanticCustomError("setting", "{text}", {"text": text}), loc=(key,), input=None)
        for key, text in problems.items()
    ]
    return ValidationError.from_exception_data("settings", details)


class Strict(BaseModel):
    """Settings in which an unknown key is an error, and a key left empty keeps its default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        if unknown := [key for key in data if key not in known]:
            raise problems_at({key: f'unknown key "{key}". {suggestion(key, known)}' for key in unknown})
        return {key: value for key, value in data.items() if value is not None}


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
        except ValueError:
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

Whole = Annotated[int, BeforeValidator(_whole_number)]
Count = Annotated[Whole, Field(ge=0, lt=2**62)]
Size = Annotated[Whole, Field(ge=1, lt=2**62)]
Since = Annotated[datetime, BeforeValidator(_moment(end_of_day=False))]
Until = Annotated[datetime, BeforeValidator(_moment(end_of_day=True))]
Seconds = Annotated[float, BeforeValidator(_amount(_SECONDS, "90s, 30m, 6h or 2d")), Field(gt=0)]
Megabytes = Annotated[int, BeforeValidator(_amount(_MEGABYTES, "1500m or 8g")), Field(ge=512)]
LayerName = Annotated[str, BeforeValidator(_layer_name)]
OneOrMore = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class Window(Strict):
    """A span of time. Both ends belong to it, and a date without a zone is in UTC."""

    since: Since | None = None
    until: Until | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise problems_at({"until": "this is earlier than `since`."})
        return self
