"""The ways in which a request proves who sends it."""

import asyncio
import base64
import math
import time
from typing import Literal, Self
from urllib.parse import quote_plus, urlencode

from pydantic import SecretStr, model_validator

from layercrawl.connectors.addresses import Address, sendable
from layercrawl.connectors.base import HttpSettings, Session, Unmetered
from layercrawl.connectors.exchange import Request, json_or_none
from layercrawl.connectors.pauses import Paused
from layercrawl.values import Strict

EARLY = 0.9  # the share of its life after which a token is replaced
_KEYS = {  # needed, and allowed besides
    "bearer": ({"token"}, set[str]()),
    "header": ({"name", "value"}, set()),
    "query": ({"name", "value"}, set()),
    "oauth": ({"token_url", "client_id", "client_secret"}, {"scope", "id_field", "send"}),
}


class Auth(Strict):
    type: Literal["bearer", "header", "query", "oauth"]
    token: SecretStr | None = None
    name: str = ""
    value: SecretStr | None = None
    token_url: Address | None = None
    client_id: str = ""
    client_secret: SecretStr | None = None
    scope: str | None = None
    id_field: str = "client_id"
    send: Literal["body", "basic"] = "body"

    @model_validator(mode="after")
    def _has_what_its_type_needs(self) -> Self:
        self.require_only(*_KEYS[self.type], by=f"{self.type} auth")
        return self

    @property
    def secret(self) -> str:
        return (self.token or self.value or self.client_secret or SecretStr("")).get_secret_value()


class Tokens:
    """Gets and renews an OAuth client's token. It lives in memory only."""

    def __init__(
        self, auth: Auth, giver: str = "`token_url`", settings: str = "`client_id`, `client_secret` and `send`"
    ) -> None:
        self._auth, self._giver, self._to_check = auth, giver, settings
        self._lock = asyncio.Lock()
        self._token = ""
        self._good_until = 0.0

    async def current(self, settings: HttpSettings, session: Session, refused: str | None) -> str:
        """Of many requests that were refused with one token, the first gets the next."""
        async with self._lock:
            if self._token == refused or time.monotonic() >= self._good_until:
                await self._renew(settings, session)
            return self._token

    async def _renew(self, settings: HttpSettings, session: Session) -> None:
        auth, asked_at = self._auth, time.monotonic()
        form = {"grant_type": "client_credentials"} | ({"scope": auth.scope} if auth.scope else {})
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
        if auth.send == "basic":
            login = f"{quote_plus(auth.client_id)}:{quote_plus(auth.secret)}"
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        else:
            form |= {auth.id_field: auth.client_id, "client_secret": auth.secret}
        request = Request(sendable(auth.token_url or ""), "POST", headers, urlencode(form).encode())
        # Not counted: a budget must buy the same sample however often the command is started.
        reply = await session.http.send(request, settings, Unmetered())
        granted = json_or_none(reply.body)
        if reply.status != 200 or not isinstance(granted, dict) or not granted.get("access_token"):
            fix = "" if reply.trouble else f". Check {self._to_check}"
            raise Paused(f"{self._giver} gives no access token: {reply.trouble or f'HTTP {reply.status}'}{fix}")
        life = str(granted.get("expires_in"))
        self._token = str(granted["access_token"])
        self._good_until = asked_at + EARLY * float(life) if life.replace(".", "", 1).isdecimal() else math.inf
