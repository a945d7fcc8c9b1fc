"""Which part of the graph an export, a table or a report is about."""

from datetime import date
from typing import Any, Literal, Self, TypedDict

from pydantic import ValidationError, model_validator

from layercrawl.errors import ConfigError
from layercrawl.values import Count, OneOrMore, Size, Window, explain, problems_at

Level = Literal["accounts", "messages", "actors"]
Shared = Literal["urls", "domains", "hashtags"]


class Part(TypedDict, total=False):
    """The options that every way of reading the graph takes, beside `layer`."""

    hop: int | None
    since: str | date | None
    until: str | date | None
    fetched: bool
    rejected: bool
    sampled: bool
    ids_only: bool
    pseudonymise: bool
    keep: str | list[str]


class NetworkPart(Part, total=False):
    level: Level
    kind: str | list[str] | None
    shared: Shared | None
    min_shared: int


class Cut(Window):
    level: Level = "accounts"
    layer: OneOrMore[str] = []
    kind: OneOrMore[str] = []
    hop: Count | None = None
    fetched: bool = False
    rejected: bool = False
    sampled: bool = False
    ids_only: bool = False
    pseudonymise: bool = False
    keep: OneOrMore[str] = []
    shared: Shared | None = None
    min_shared: Size = 1

    @classmethod
    def of(cls, **options: Any) -> Self:
        listed = {name: sorted(set(value)) for name, value in options.items() if isinstance(value, list | tuple | set)}
        try:
            return cls.model_validate(options | listed)
        except ValidationError as error:
            lines = (f"--{str(each['loc'][0]).replace('_', '-')}: {explain(each)}" for each in error.errors())
            raise ConfigError("\n".join(lines)) from None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.shared and self.level == "messages":
            raise problems_at({"shared": "this ties accounts or actors, not messages."})
        if self.sampled and self.level == "messages":
            raise problems_at({"sampled": "samplers choose accounts and ties, not messages."})
        if self.shared and self.kind:
            raise problems_at({"kind": "a network of what is shared has only one kind of tie."})
        if self.keep and not (self.ids_only or self.pseudonymise):
            raise problems_at({"keep": "this needs --ids-only or --pseudonymise."})
        if self.min_shared != 1 and not self.shared:
            raise problems_at({"min_shared": "this needs --shared."})
        return self

    @property
    def has_window(self) -> bool:
        return bool(self.since or self.until)

    @property
    def parameters(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("hop", "since", "until", "rejected")}
        return plain | {"layers": self.layer, "kinds": self.kind or None}

    # Conditions hold only the options that are in use, since Neo4j tests them for every edge.

    def keeps_account(self, node: str) -> str:
        return self._keeps(node, f"{node}.state = 'fetched'")

    def keeps_message(self, node: str) -> str:
        """Whenever it was published. A message goes with its author."""
        left_out = f"EXISTS {{ (author)-[:PRODUCTION]->({node}) WHERE NOT {self.keeps_account('author')} }}"
        return f"({self._keeps(node, f'{node}.fetched_at IS NOT NULL')} AND NOT {left_out})"

    def keeps_dated_message(self, node: str) -> str:
        return f"({self.keeps_message(node)} AND {self._is_in_window(node)})"

    def keeps_network_message(self, node: str) -> str:
        """A cascade within the window needs its original, however old that is."""
        if not self.has_window:
            return self.keeps_message(node)
        is_passed_on = f"""EXISTS {{
          (origin)-[passing:RECEPTION|CURATION]->({node})
          WHERE ($rejected OR passing.rejected IS NULL) AND ($kinds IS NULL OR passing.kind IN $kinds)
            AND CASE WHEN origin:Message THEN {self.keeps_dated_message("origin")}
                     ELSE {self.keeps_account("origin")} AND {self._is_in_window("passing")} END
        }}"""
        return f"({self.keeps_message(node)} AND ({self._is_in_window(node)} OR {is_passed_on}))"

    def _keeps(self, node: str, is_fetched: str) -> str:
        conditions = {
            f"{node}.rejected IS NULL": not self.rejected,
            f"{node}.layer IN $layers": bool(self.layer),
            f"{node}.discovered_hop <= $hop": self.hop is not None,
            is_fetched: self.fetched,
            f"{node}.hop <= $hop": self.fetched and self.hop is not None,
        }
        return _all_of(conditions)

    def _is_in_window(self, element: str) -> str:
        at = f"{element}.published_at"
        return _all_of({f"{at} >= $since": bool(self.since), f"{at} <= $until": bool(self.until)})


def _all_of(conditions: dict[str, bool]) -> str:
    return f"({' AND '.join(text for text, is_in_use in conditions.items() if is_in_use) or 'true'})"
