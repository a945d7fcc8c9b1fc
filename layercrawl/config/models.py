"""What `layercrawl.yaml` may say."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    SerializeAsAny,
    ValidationError,
    field_validator,
    model_validator,
)

from layercrawl.connectors.base import Connector, ConnectorSettings
from layercrawl.connectors.tables.settings import read_connector
from layercrawl.errors import suggestion
from layercrawl.links.recognising import OTHER_NAMES
from layercrawl.parsing.rules import Rules
from layercrawl.plugins import plugin
from layercrawl.sampling.base import Sampler
from layercrawl.sampling.slots import EVERY_LAYER, slots_of
from layercrawl.secrecy import without_secrets
from layercrawl.values import (
    Count,
    LayerName,
    Megabytes,
    OneOrMore,
    Seconds,
    Strict,
    Whole,
    Window,
    problem,
    problems_at,
    typed,
)

Mode = Literal["cautious", "balanced"]  # of matching

Text = Annotated[str, Field(min_length=1)]


class Unusable(ConnectorSettings):
    """A connector of which only the type is known. That is enough for all but fetching."""

    problem: str = ""


def _sampler(written: Any) -> Any:
    chosen, settings = typed("samplers", written)
    return chosen.model_validate(settings)


AnySampler = Annotated[SerializeAsAny[Sampler], BeforeValidator(_sampler)]
AnyConnector = Annotated[SerializeAsAny[ConnectorSettings], BeforeValidator(read_connector)]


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
    allow: OneOrMore[Text] | None = None
    deny: OneOrMore[Text] = []
    account_languages: OneOrMore[Annotated[str, AfterValidator(_language)]] = []
    language_share: float = Field(default=0.5, ge=0, le=1)
    min_degree: Count | None = None
    max_degree: Count | None = None
    max_distance: Count | None = None
    languages: OneOrMore[Annotated[str, AfterValidator(_language)]] = []
    keywords: OneOrMore[Text] = []
    accounts: OneOrMore[Text] = []
    messages: OneOrMore[Text] = []
    edges: OneOrMore[Text] = []

    @model_validator(mode="after")
    def _share_has_its_languages(self) -> Self:
        if self.language_share != 0.5 and not (self.languages or self.account_languages):
            raise problems_at({"language_share": "this is a share of `languages`. Add those."})
        return self


class Layer(Strict):
    connector: AnyConnector = Field(default_factory=lambda: read_connector("dataset"))
    fallback: AnyConnector | None = None
    fallback_on: OneOrMore[Literal["failed", "missing", "private"]] = ["failed", "missing"]
    platform: LayerName | None = None
    window: Window | None = None
    parser: Rules = Rules()
    filter: Filter = Filter()
    sampler: OneOrMore[AnySampler] = []
    stop: Stop = Stop()

    @property
    def sources(self) -> dict[str, ConnectorSettings]:
        return {"connector": self.connector} | ({"fallback": self.fallback} if self.fallback else {})

    @property
    def connector_type(self) -> type[Connector[Any]]:
        """The one that knows the platform, if either source does."""
        types: list[type[Connector[Any]]] = [plugin("connectors", source.type) for source in self.sources.values()]
        return next((each for each in types if each.platform), types[0])

    def platform_of(self, name: str) -> str:
        written = (self.platform or name).lower()
        return self.connector_type.platform or OTHER_NAMES.get(written, written)

    @model_validator(mode="after")
    def _platform_fits_connector(self) -> Self:
        own = self.connector_type.platform
        if own and self.platform and OTHER_NAMES.get(self.platform, self.platform) != own:
            raise problems_at({"platform": f'this connector reads "{own}". Remove this key.'})
        if self.fallback and plugin("connectors", self.fallback.type).platform not in (None, own):
            raise problems_at({"fallback": f'this reads another platform than "{own}".'})
        return self

    @classmethod
    def from_the_record(cls, recorded: dict[str, Any]) -> Self:
        sources = {key: Unusable(type=recorded[key]["type"]) for key in ("connector", "fallback") if key in recorded}
        return cls.model_validate(recorded | sources)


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


class Match(Strict):
    mode: Mode = "cautious"
    after_each_hop: bool = False
    follow_actors: bool = False


class Config(Strict):
    name: str | None = None
    random_seed: Whole = 0
    window: Window = Window()
    seeds: Any = None  # read by config.seeds, which knows each layer's platform
    layers: dict[LayerName, Annotated[Layer, BeforeValidator(lambda value: value or {})]] = {}
    sampler: AnySampler | None = None
    stop: Stop = Stop()
    match: Match = Match()
    neo4j: Neo4j = Neo4j()

    @model_validator(mode="after")
    def _one_layer_per_platform(self) -> Self:
        seen: dict[str, str] = {}
        for layer, platform in self.platforms().items():
            if seen.setdefault(platform, layer) != layer:
                text = f'"{seen[platform]}" and "{layer}" are both on {platform}, and a platform has one layer at most.'
                raise problems_at({"layers": text})
        return self

    @model_validator(mode="after")
    def _samplers_name_layers(self) -> Self:
        problems = []
        for slot in slots_of(self):
            named = {"from_layers": slot.sampler.from_layers or [], "layer_weights": list(slot.sampler.layer_weights)}
            for key, name in ((key, name) for key, names in named.items() for name in names if name not in self.layers):
                problems.append(problem((*slot.place, key), f'unknown layer "{name}". {suggestion(name, self.layers)}'))
            if slot.owner != EVERY_LAYER and slot.sampler.layer_weights:
                problems.append(problem((*slot.place, "layer_weights"), "this is for a `sampler` at the top level."))
        if self.sampler and self.layers and not any(slot.owner == EVERY_LAYER for slot in slots_of(self)):
            problems.append(
                problem(("sampler",), "every layer has a `sampler` of its own or the weight 0, so this has none.")
            )
        if problems:
            raise ValidationError.from_exception_data("samplers", problems)
        return self

    def platforms(self) -> dict[str, str]:
        return {name: layer.platform_of(name) for name, layer in self.layers.items()}

    def window_of(self, layer: Layer) -> Window:
        """A layer's own dates, with the project's where it sets none."""
        own = layer.window or Window()
        return Window.model_construct(since=own.since or self.window.since, until=own.until or self.window.until)

    def for_the_record(self, variables: Mapping[str, str]) -> dict[str, Any]:
        """As journalled. Seeds have an entry of their own, and where Neo4j runs is no part of a collection."""
        record = self.model_dump(mode="json", by_alias=True, exclude={"seeds", "neo4j"}, exclude_none=True)
        for name, layer in self.layers.items():
            record["layers"][name] |= {key: without_secrets(each, variables) for key, each in layer.sources.items()}
        return record
