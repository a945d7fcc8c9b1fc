"""Finds the credentials in a connector's settings, and keeps them out of whatever is stored or shown."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from pydantic import BaseModel, SecretStr

_NAME = r"(?:(?:api|access|auth|app|client|private|bearer)[-_]?(?:key|token|secret)|key|token|secret|password)"
_ASSIGNED = re.compile(rf"""(?<!\w)({_NAME})["']?\s*[=:]\s*["']?([^&"'\s,}}]+)""", re.I)
_HINT = re.compile(r"key|token|secret|pass|auth(?!or\b)|cookie|bearer|credential|session", re.I)
_SECRET_SETTING = re.compile(
    r"\w*(_key|_token|_secret|password)|tokens?|value|authorization|cookie|x-[\w-]*(key|token)", re.I
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.~+=-]{16,}")


class Secrets:
    def __init__(self, settings: BaseModel, variables: Mapping[str, str]) -> None:
        self._values = list(dict.fromkeys(filter(None, _found(settings.model_dump(), "", "", variables))))
        self._variables = sorted(variables.items(), key=lambda pair: -len(pair[1]))

    def add(self, value: str) -> None:
        if value not in self._values:
            self._values.append(value)

    def scrub(self, text: str) -> str:
        """For settings, addresses and messages. All that came from the environment is given by its name."""
        for name, filled in self._variables:
            for spelling in (
                dict.fromkeys((filled, quote(filled, safe=","))) if len(filled) > 3 or filled == text else ()
            ):
                text = text.replace(spelling, f"${{{name}}}")
        for spelling, mark in self._spellings(every=True):
            text = text.replace(spelling, mark)
        return text

    def scrub_reply(self, body: bytes) -> bytes:
        """APIs echo credentials, in errors and in the next page's address."""
        for spelling, mark in self._spellings(every=False):
            body = body.replace(spelling.encode(), mark.encode())
        return body

    def restore(self, url: str) -> str:
        for number, value in enumerate(self._values):
            url = url.replace(_mark(number), quote(value, safe=""))
        return url

    def _spellings(self, *, every: bool) -> Iterator[tuple[str, str]]:
        for number, value in sorted(enumerate(self._values), key=lambda pair: -len(pair[1])):
            # A short word, or a small number, would be found in the data too, and spoil it.
            if every or len(value) >= 8 or (len(value) >= 5 and not value.isalpha() and not value.isdigit()):
                in_json = json.dumps(value)[1:-1]
                forms = (value, in_json, in_json.replace("/", "\\/"), quote(value), quote_plus(value))
                yield from ((form, _mark(number)) for form in dict.fromkeys(forms))


def _mark(number: int) -> str:
    return f"~secret{number}~"


def _found(value: Any, key: str, section: str, variables: Mapping[str, str]) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _found(item, name, key, variables)
    elif isinstance(value, list):
        for before, item in zip([key, *value], value, strict=False):
            yield from _found(item, str(before).lstrip("-"), key, variables)
    elif isinstance(value, str):
        for name, filled in variables.items():
            if filled in value and (_HINT.search(f"{name} {key * (section == 'query')}") or _RANDOM.fullmatch(filled)):
                yield filled
        if section in ("headers", "env") and _HINT.search(key) and "$node_name" not in value:
            yield re.sub(r"^[A-Za-z]+ ", "", value)  # less a scheme such as Bearer
        for name, assigned in _ASSIGNED.findall(f"{key}={value}" if section in ("query", "command") else value):
            is_ordinary = name.lower() == "key" and re.fullmatch(r"[a-z_]+", assigned)  # as in key=user_name
            if not (is_ordinary or assigned.startswith("$")):
                yield assigned


def without_secrets(settings: BaseModel, variables: Mapping[str, str]) -> Any:
    """The settings as the journal may hold them."""
    secrets = Secrets(settings, variables)

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: item if name == "type" else masked(item) for name, item in value.items()}
        if isinstance(value, list):
            return [masked(item) for item in value]
        return secrets.scrub(value) if isinstance(value, str) else value

    return masked(settings.model_dump(mode="json", by_alias=True, exclude_none=True))


def as_variables(written: Any, settings: BaseModel, prefix: str) -> Any:
    """A connector as the config has it, with a ${VARIABLE} for each secret that is written out."""
    secrets, variable = Secrets(settings, {}), re.sub(r"\W", "_", f"{prefix}_secret", flags=re.ASCII).upper()

    def replaced(value: Any, is_secret: bool) -> Any:
        if isinstance(value, dict):
            return {
                name: replaced(item, (is_secret and name != "type") or bool(_SECRET_SETTING.fullmatch(name)))
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [replaced(item, is_secret) for item in value]
        if not isinstance(value, str):
            return value
        # Settings that lack a variable could not be read, so there a key's name has to tell.
        scrubbed = "~secret~" if is_secret and "${" not in value else secrets.scrub(value)
        return re.sub(r"~secret(\d*)~", rf"${{{variable}\1}}", scrubbed)

    return replaced(written, False)
