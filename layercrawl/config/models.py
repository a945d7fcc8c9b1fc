"""What `layercrawl.yaml` may say."""

import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    SerializeAsAny,
    field_validator,
    model_validator,
)

from layercrawl.config.values import (
    Count,
    LayerName,
    Megabytes,
    OneOrMore,
    Seconds,
    Strict,
    Whole,
    Window,
    problems_at,
)
from layercrawl.connectors.base import Connector, ConnectorSettings
from layercrawl.errors import ConfigError, closest
from layercrawl.parsing.rules import Rules
from layercrawl.plugins import plugin
from layercrawl.sampling.base import Sampler

Text = Annotated[str, Field(min_length=1)]


def _by_type(group: Any) -> BeforeValidator:
    def read(value: Any) -> Any:
        settings = {"type": value} if isinstance(value, str) else value
        if not isinstance(settings, dict):
            raise ValueError("expected a name, or settings that include `type`.")
        if not isinstance(settings.get("type"), str):
            near = [key for key in settings if closest(key, ["type"])]
            raise problems_at(
                {near[0]: f'unknown key "{near[0]}". Did you mean "type"?'} if near else {"type": "this is needed."}
            )
        try:
            chosen = plugin(group, settings["type"])
        except ConfigError as error:
            raise (ValueError(str(error)) if isinstance(value, str) else problems_at({"type": str(error)})) from None
        return getattr(chosen, "Settings", chosen).model_validate(settings)

    return BeforeValidator(read)


def _language(code: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}", code.lower()):
        raise ValueError(f'"{code}" is not a language code. Write it like de, en or ru.')
    return code.lower()


class Stop(Strict):
    hops: Count | None = None
    accounts: Count | None = None
    requests: Count | None = None
    time: Seconds | None = None

    @property
    def is_set(self) -> bool:
        return any(limit is not None for _, limit in self)


class Filter(Window):
    """What to keep. `accounts`, `messages` and `edges` are Cypher conditions."""

    min_followers: Count | None = None
    max_followers: Count | None = None
    languages: OneOrMore[Annotated[str, AfterValidator(_language)]] = []
    keywords: OneOrMore[Text] = []
    accounts: OneOrMore[Text] = []
    messages: OneOrMore[Text] = []
    edges: OneOrMore[Text] = []


class Layer(Strict):
    connector: Annotated[SerializeAsAny[ConnectorSettings], _by_type("connectors")]
    platform: LayerName | None = None
    window: Window | None = None
    parser: Rules = Rules()
    filter: Filter = Filter()
    sampler: Annotated[SerializeAsAny[Sampler], _by_type("samplers")] = Field("snowball", validate_default=True)
    stop: Stop = Stop()

    @property
    def connector_type(self) -> type[Connector[Any]]:
        chosen: type[Connector[Any]] = plugin("connectors", self.connector.type)
        return chosen

    def platform_of(self, name: str) -> str:
        return self.connector_type.platform or (self.platform or name).lower()

    @model_validator(mode="after")
    def _platform_fits_connector(self) -> Self:
        own = self.connector_type.platform
        if own and self.platform not in (None, own):
            raise problems_at({"platform": f'this connector reads "{own}". Remove this key.'})
        return self


class Neo4j(Strict):
    """The researcher's own server where `uri` is set, else the project's."""

    uri: str | None = None
    user: str = "neo4j"
    password: SecretStr | None = None
    database: str | None = None
    idle_timeout: Seconds = 1800
    memory: Megabytes | None = None

    @field_validator("uri")
    @classmethod
    def _is_bolt(cls, uri: str) -> str:
        parts = urlsplit(uri)
        if not re.fullmatch(r"(neo4j|bolt)(\+s|\+ssc)?", parts.scheme) or not parts.hostname or parts.port == 0:
            raise ValueError("write it like neo4j://localhost:7687 or neo4j+s://example.org.")
        if parts.username:
            raise ValueError("give the login as `user` and `password`, not inside the address.")
        return uri

    @model_validator(mode="after")
    def _one_kind_of_server(self) -> Self:
        others = {"idle_timeout", "memory"} if self.uri else {"user", "password", "database"}
        text = "this is for the project's own server, not one at a `uri`." if self.uri else "this needs a `uri`."
        if misplaced := others & self.model_fields_set:
            raise problems_at(dict.fromkeys(sorted(misplaced), text))
        return self


class Config(Strict):
    name: str | None = None
    random_seed: Whole = 0
    window: Window = Window()
    seeds: dict[LayerName, Any] = {}  # read by config.seeds, which knows each layer's platform
    layers: dict[LayerName, Layer] = {}
    stop: Stop = Stop()
    neo4j: Neo4j = Neo4j()

    @model_validator(mode="after")
    def _one_layer_per_platform(self) -> Self:
        seen: dict[str, str] = {}
        for layer, platform in self.platforms().items():
            if seen.setdefault(platform, layer) != layer:
                text = f'"{seen[platform]}" and "{layer}" are both on {platform}, and a platform has one layer at most.'
                raise problems_at({"layers": text})
        return self

    def platforms(self) -> dict[str, str]:
        return {name: layer.platform_of(name) for name, layer in self.layers.items()}

    def window_of(self, layer: str) -> Window:
        """A layer's own dates, with the project's where it sets none."""
        own = self.layers[layer].window or Window()
        return Window.model_construct(since=own.since or self.window.since, until=own.until or self.window.until)

    def for_the_record(self) -> dict[str, Any]:
        """As journalled. Seeds have an entry of their own, and where Neo4j runs is no part of a collection."""
        return self.model_dump(mode="json", by_alias=True, exclude={"seeds", "neo4j"}, exclude_none=True)
