"""What a `request` table may say."""

import json
import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from layercrawl.connectors.addresses import Address, checked_address
from layercrawl.connectors.base import HttpSettings
from layercrawl.connectors.exchange import Reply
from layercrawl.connectors.tables import templates
from layercrawl.connectors.tables.auth import Auth
from layercrawl.connectors.tables.paging import Paging
from layercrawl.parsing.fields import every
from layercrawl.parsing.rules import FieldPath
from layercrawl.values import Count, OneOrMore, Size, Strict, problems_at

MOST_BY_DEFAULT = 16  # requests in flight


class Sign(Strict):
    """A kind of reply. All that is given must hold."""

    status: Count | None = None
    field: FieldPath | None = None
    is_: OneOrMore[str] = Field([], alias="is")
    contains: str | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.is_ and not self.field:
            raise problems_at({"is": "name the `field` that is to have this value."})
        if not self.model_fields_set:
            raise ValueError("give a `status`, a `field` or `contains`.")
        return self

    def fits(self, reply: Reply, content: Any) -> bool:
        values = [text.lower() for text in every(self.field)(content)]
        wanted = {text.lower() for text in self.is_}
        return (
            self.status in (None, reply.status)
            and (not self.field or any(text in wanted if wanted else text not in ("false", "0") for text in values))
            and (not self.contains or self.contains.encode() in reply.body)
        )


Signs = OneOrMore[Annotated[Sign, BeforeValidator(lambda sign: sign if isinstance(sign, dict) else {"status": sign})]]


class RequestSettings(HttpSettings):
    endpoint: str
    base_url: Address | None = None
    method: Annotated[Literal["GET", "POST"], BeforeValidator(lambda name: str(name).upper())] = "GET"
    query: dict[str, str] = {}
    headers: dict[str, str] = {}
    request_body_template: str | None = None
    format: Literal["json", "text"] = "json"
    auth: Auth | None = None
    pages: Paging | None = None
    batch: Size | None = None
    records: FieldPath | None = None
    key: FieldPath | None = None
    remember: dict[Annotated[str, Field(pattern=r"^\w+$")], FieldPath] = {}
    missing: Signs = Field([404, 410], validate_default=True)
    private: Signs = []
    throttled: Signs = []
    failed: Signs = []

    @model_validator(mode="before")
    @classmethod
    def _with_defaults_that_fit(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fitting: dict[str, Any] = {"method": "POST"} if data.get("request_body_template") else {}
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", rate := str(data.get("requests_per_second"))):
            fitting["concurrency"] = max(
                1, min(MOST_BY_DEFAULT, math.ceil(float(rate)))
            )  # or latency would set the pace
        return fitting | data

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if problems := dict(self._problems()):
            raise problems_at(problems)
        return self

    def _problems(self) -> list[tuple[str, str]]:
        problems = []
        try:
            checked_address(self.url)
        except ValueError as error:
            problems.append(("endpoint", str(error)))
        secret = self.auth.secret if self.auth else ""
        if re.search(r"[\x00-\x1f]", "".join([*self.headers, *self.headers.values(), secret])):
            problems.append(("auth" if secret else "headers", "a header or a credential cannot hold a line break."))
        if self.batch and not self.key:
            problems.append(("key", "with `batch`, give the path in each record that says whose it is."))
        if self.batch and self.remember:
            problems.append(("remember", "a table with a `batch` cannot remember values."))
        if not self.batch:
            problems += [(name, "this needs `batch`.") for name in ("records", "key") if getattr(self, name)]
        if self.format == "text" and (self.batch or self.remember or (self.pages and self.pages.type != "link_header")):
            problems.append(("format", "batches, `remember` and all paging but link_header need JSON."))
        if self.body_kind == "json":
            names = dict.fromkeys(templates.variables_in([self.request_body_template or ""]), "1")
            try:
                json.loads(templates.fill(self.request_body_template or "", names, templates.in_json))
            except ValueError as error:
                problems.append(("request_body_template", f"this is not JSON: {error}."))
        if self.pages and self.pages.in_ == "body" and self.body_kind not in ("json", "form"):
            problems.append(("pages", "`in: body` needs a JSON or form `request_body_template`."))
        return problems

    @property
    def url(self) -> str:
        is_relative = self.base_url and "://" not in self.endpoint.partition("?")[0]
        return f"{(self.base_url or '').rstrip('/')}/{self.endpoint.lstrip('/')}" if is_relative else self.endpoint

    @property
    def content_type(self) -> str | None:
        if self.request_body_template is None:
            return None
        usual = {"{": "application/json", "[": "application/json", "<": "application/xml"}
        stated = (value for name, value in self.headers.items() if name.lower() == "content-type")
        return next(stated, usual.get(self.request_body_template.lstrip()[:1], "application/x-www-form-urlencoded"))

    @property
    def body_kind(self) -> str | None:
        kinds = {"json": "json", "xml": "xml", "urlencoded": "form"}
        stated = self.content_type
        return stated and next((kind for word, kind in kinds.items() if word in stated.lower()), "other")

    @property
    def variables(self) -> set[str]:
        texts = [self.url, *self.query.values(), *self.headers.values(), self.request_body_template or ""]
        return templates.variables_in(texts)
