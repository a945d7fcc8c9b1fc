"""A table that is an HTTP endpoint."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal
from urllib.parse import urljoin, urlsplit

import msgspec

from layercrawl.connectors.addresses import is_inward, origin, sendable, with_parameter
from layercrawl.connectors.base import Context, Outcome, Session
from layercrawl.connectors.exchange import REDIRECTS, Reply, Request, json_or_none
from layercrawl.connectors.pauses import Paused
from layercrawl.connectors.tables import templates
from layercrawl.connectors.tables.auth import Tokens
from layercrawl.connectors.tables.base import Answer, Ask, Table
from layercrawl.connectors.tables.paging import Position, Turn
from layercrawl.connectors.tables.records import Layout, values_by_account
from layercrawl.connectors.tables.request_settings import RequestSettings
from layercrawl.connectors.tables.templates import ONE, SEVERAL, Unsendable, fill
from layercrawl.errors import ConfigError
from layercrawl.parsing.fields import as_text, every, getter, items

_NOT_TO_BE_FOLLOWED = "the reply points to an address that is not to be followed"
MOST_REDIRECTS = 5
PAGES_ON_TRIAL = 2
_ESCAPES: dict[str | None, templates.Escape] = {"form": templates.in_form, "xml": templates.in_xml}
Meaning = Literal["throttled", "private", "missing", "failed"]
_MEANINGS: tuple[Meaning, ...] = ("throttled", "private", "missing", "failed")
_OF_AN_ERROR = {"code", "error", "error_code", "error_description", "errors", "message", "status"}


class Misdirected(Unsendable):
    """The server points where a request cannot follow."""


class RequestTable(Table[RequestSettings]):
    Settings = RequestSettings

    def __init__(self, settings: RequestSettings, context: Context, shared: dict[Any, Any]) -> None:
        super().__init__(settings, context, shared)
        self.batch, self.concurrency = settings.batch or 1, settings.concurrency
        self._home = origin(settings.url)
        self._layout = Layout(settings.format, settings.records, settings.key)
        auth, self._paging = settings.auth, settings.pages
        if settings.pages and (most := PAGES_ON_TRIAL if context.is_trial else context.max_pages):
            self._paging = settings.pages.model_copy(update={"limit": min(settings.pages.limit, most)})
        self._tokens = shared.setdefault(auth, Tokens(auth)) if auth and auth.type == "oauth" else None

    @property
    def remembers(self) -> Sequence[str]:
        return list(self.settings.remember)

    def prepare(self, remembered: Sequence[str]) -> None:
        used, batch = self.settings.variables, self.settings.batch
        self._needs = used & set(remembered)
        if batch and (SEVERAL not in used or ONE in used or self._needs):
            raise ConfigError(f"with `batch`, ask by ${SEVERAL} alone.")
        if not batch and SEVERAL in used:
            raise ConfigError(f"${SEVERAL} needs `batch`, the most that one request may hold.")
        if not batch and not (ONE in used or self._needs):
            raise ConfigError(
                f"put ${ONE} into the endpoint, query, headers or body, where the account's name belongs."
            )

    async def read(self, ask: Ask, session: Session) -> Answer:
        paging = self._paging
        position = msgspec.convert(ask.cursor, Position) if ask.cursor else paging.first if paging else Position()
        try:
            reply = await self._follow(self._request(ask, position), ask, session)
        except Unsendable as error:
            return Answer(ending=Outcome("failed", str(error)), is_doubtful=isinstance(error, Misdirected))
        reply = replace(reply, body=self.secrets.scrub_reply(reply.body))
        if reply.is_throttled:
            raise Paused(f"{urlsplit(reply.url).hostname} is throttling (HTTP {reply.status})")
        content = json_or_none(reply.body) if self.settings.format == "json" else None
        stored = Answer(reply.body, url=self.secrets.scrub(reply.url), status=reply.status)
        if (meaning := self._meaning(reply, content)) and meaning != "throttled":
            if position.pages and meaning == "missing" and paging and paging.counts:
                return stored  # one past the last page
            ending = Outcome(meaning, f"HTTP {reply.status}" if reply.status != 200 else f"the reply means {meaning}")
            # Unless the config vouches for it, a 404 may be a gateway's or come of a misspelt endpoint.
            is_presumed = meaning == "missing" and "missing" not in self.settings.model_fields_set
            is_doubtful = meaning == "failed" or (is_presumed and reply.body.lstrip()[:1] == b"<")
            return replace(stored, ending=ending, is_doubtful=is_doubtful, is_presumed=is_presumed)
        if reply.status == 204:
            return replace(stored, body=b"null", layout=self._layout, lacks=ask.accounts if self.settings.batch else ())
        if failure := self._failure(reply, content):
            is_outage = reply.status in (None, 401, 502, 503, 504)
            return replace(stored, ending=Outcome("failed", failure), is_doubtful=True, is_likely_an_outage=is_outage)
        return self._understood(stored, ask, paging.turn(position, reply, content) if paging else Turn(), content)

    def _failure(self, reply: Reply, content: Any) -> str | None:
        if reply.trouble or not 200 <= (reply.status or 0) < 300:
            return reply.trouble or f"HTTP {reply.status}{', the credentials are refused' * (reply.status == 401)}"
        if self.settings.format == "json" and content is None:
            return "the reply is not JSON"
        filled = {name: value for name, value in content.items() if value} if isinstance(content, dict) else {}
        complaint = filled.get("error") or (not self.settings.batch and filled.get("errors"))
        if complaint and filled.keys() <= _OF_AN_ERROR and getter("code")(complaint) not in ("ok", 0):
            return f"the reply is an error: {as_text(complaint)[:100]}"
        return self._unmatchable(content, filled) if self.settings.batch else None

    def _unmatchable(self, content: Any, filled: dict[str, Any]) -> str | None:
        """A misspelt path must not make every account of a batch missing."""
        if records := items(self.settings.records)(content):
            return None if any(map(every(self.settings.key), records)) else f"no record has the key {self.settings.key}"
        others = [name for name, value in filled.items() if isinstance(value, list) and name != "errors"]
        return f"the reply has no {self.settings.records}, but {others[0]}" if others else None

    def _understood(self, stored: Answer, ask: Ask, turn: Turn, content: Any) -> Answer:
        present = values_by_account(stored.body, self._layout, ask.accounts) if self.settings.batch else ask.accounts
        following = turn.next
        if following and isinstance(following.value, str):  # the cursor is archived too
            following = msgspec.structs.replace(
                following, value=self.secrets.scrub_reply(following.value.encode()).decode()
            )
        return replace(
            stored,
            layout=None if turn.is_repeat else self._layout,
            cursor=msgspec.to_builtins(following),
            ending=Outcome("fetched", turn.cut_short) if turn.cut_short else None,
            lacks=[account for account in ask.accounts if account not in present],
            remembered={
                name: found[0] for name, path in self.settings.remember.items() if (found := every(path)(content))
            },
        )

    def _meaning(self, reply: Reply, content: Any) -> Meaning | None:
        meanings = (
            each for each in _MEANINGS if any(sign.fits(reply, content) for sign in getattr(self.settings, each))
        )
        return None if reply.fault else next(meanings, None)

    def _review(self, reply: Reply) -> Reply:
        signs = (sign for each in _MEANINGS for sign in getattr(self.settings, each))
        meaning = self._meaning(reply, json_or_none(reply.body) if any(sign.field for sign in signs) else None)
        is_throttled = reply.is_throttled or meaning == "throttled"
        return replace(
            reply, is_throttled=is_throttled, is_final=meaning in ("private", "missing") and not is_throttled
        )

    def _request(self, ask: Ask, position: Position) -> Request:
        """As it would go to the table's own origin, less `auth`."""
        settings, paging = self.settings, self._paging
        if unknown := self._needs - ask.variables.keys():
            raise Unsendable(f"no earlier reply gave ${min(unknown)}")
        values: templates.Values = {**ask.variables, ONE: ask.accounts[0], SEVERAL: ask.accounts}
        url = sendable(fill(settings.url, values, templates.in_url))
        for name, value in settings.query.items():
            url = with_parameter(url, name, fill(value, values, templates.as_is))
        headers = {name: fill(value, values, templates.in_header) for name, value in settings.headers.items()}
        body = settings.request_body_template
        if body is not None:
            body = fill(body, values, _ESCAPES.get(settings.body_kind, templates.in_json))
            if "content-type" not in map(str.lower, headers):
                headers["Content-Type"] = settings.content_type or ""
        if paging and position.value is not None:
            if not paging.send:
                url = self._onward(str(position.value))
            elif body is None or (paging.in_ or ("body" if settings.body_kind == "json" else "query")) == "query":
                url = with_parameter(url, paging.send, str(position.value))
            elif settings.body_kind == "json":
                body = json.dumps(_with_value(json.loads(body), paging.send, position.value))
            else:
                body = with_parameter(f"?{body}", paging.send, str(position.value))[1:]
        return Request(url, settings.method, headers, None if body is None else body.encode())

    def _onward(self, url: str) -> str:
        """An address that the server gave. Its credentials, which servers like to repeat, stay at home."""
        if origin(url) is None or (is_inward(url) and not is_inward(self.settings.url)):
            raise Misdirected(_NOT_TO_BE_FOLLOWED)
        scrubbed = self.secrets.scrub_reply(sendable(url).encode()).decode()
        return self.secrets.restore(scrubbed) if origin(url) == self._home else scrubbed

    async def _follow(self, request: Request, ask: Ask, session: Session) -> Reply:
        for _ in range(MOST_REDIRECTS + 1):
            if origin(request.url) != self._home:
                # Any header, and the body, may hold a credential.
                request = Request(request.url, is_guarded=not is_inward(self.settings.url))
                if (reply := await self._send(request, ask, session)).is_inward:
                    raise Misdirected(_NOT_TO_BE_FOLLOWED)
            else:
                reply = await self._send_authorised(request, ask, session)
            if reply.status not in REDIRECTS or "Location" not in reply.headers or reply.is_final:
                return reply
            request = replace(request, url=self._onward(urljoin(reply.url, reply.headers["Location"])))
            if reply.status == 303:
                request = replace(request, method="GET", body=None)
            elif origin(request.url) != self._home and request.method != "GET":  # without its body it asks for nothing
                raise Misdirected(f"it redirects to {urlsplit(request.url).netloc}, which gets no body; ask there")
        raise Misdirected("the redirects never end")

    async def _send_authorised(self, request: Request, ask: Ask, session: Session) -> Reply:
        auth, refused = self.settings.auth, None
        if auth is None:
            return await self._send(request, ask, session)
        if auth.type == "query":
            return await self._send(
                replace(request, url=with_parameter(request.url, auth.name, auth.secret)), ask, session
            )
        while True:
            token = await self._tokens.current(self.settings, session, refused) if self._tokens else auth.secret
            self.secrets.add(token)
            proof = {auth.name: token} if auth.type == "header" else {"Authorization": f"Bearer {token}"}
            reply = await self._send(replace(request, headers={**request.headers, **proof}), ask, session)
            if reply.status != 401 or reply.is_final or refused or not self._tokens:
                return reply
            refused = token

    async def _send(self, request: Request, ask: Ask, session: Session) -> Reply:
        return await session.http.send(request, self.settings, session.meter, retry=ask.retry, review=self._review)


def _with_value(body: Any, path: str, value: Any) -> dict[str, Any]:
    name, _, rest = path.partition(".")
    return {**(body or {}), name: _with_value((body or {}).get(name), rest, value) if rest else value}
