"""Meta's Graph API, which serves both Facebook and Instagram."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import Field, SecretStr

from layercrawl.connectors.base import Session
from layercrawl.connectors.exchange import Reply, Request, json_or_none
from layercrawl.connectors.pauses import Paused
from layercrawl.parsing.fields import getter
from layercrawl.platforms.common.connector import Refused, SocialConnector, SocialSettings, with_query
from layercrawl.platforms.common.findings import Json
from layercrawl.platforms.common.walk import Walk

_THROTTLED = {4, 17, 32, 341, 613, 80001, 80002}
_NOT_ALLOWED = {3, 10, 102, 190, *range(200, 300)}


class GraphSettings(SocialSettings):
    base_url: str = "https://graph.facebook.com"
    requests_per_second: float = Field(0.05, gt=0)  # a lone researcher's app may make about 200 calls an hour
    access_token: SecretStr
    version: str = Field("v25.0", pattern=r"^v[0-9]+\.[0-9]+$")


SettingsT = TypeVar("SettingsT", bound=GraphSettings)


class GraphConnector(SocialConnector[SettingsT]):
    async def call(self, path: list[str], query: dict[str, Any], session: Session) -> Reply:
        url = "/".join([self.settings.base_url, self.settings.version, *(quote(each, safe="") for each in path)])
        token = self.settings.access_token.get_secret_value()
        return await self.send(Request(with_query(url, query | {"access_token": token})), session)

    def reviewed(self, reply: Reply) -> Reply:
        code = getter("error.code")(json_or_none(reply.body))
        if code in (1, 2):
            return replace(reply, fault=f"a passing error (code {code})")
        return replace(reply, is_final=True, is_throttled=False) if isinstance(code, int) else super().reviewed(reply)

    def check(self, walk: Walk, reply: Reply, content: Json) -> None:
        if not (error := content.get("error")):
            return
        code, said = error["code"], f"code {error['code']}: {str(error.get('message'))[:200]}"
        if code in _THROTTLED:
            usage = json_or_none(reply.headers.get("x-business-use-case-usage", "").encode())
            minutes = getter("max(*[].estimated_time_to_regain_access)")(usage) if isinstance(usage, dict) else None
            raise Paused(f"{self.title} is throttling ({said})", datetime.now(UTC) + timedelta(minutes=minutes or 60))
        if code in _NOT_ALLOWED or "appsecret_proof" in said:
            raise Paused(f"{self.title} refuses the `access_token` ({said})")
        if error.get("error_subcode") == 2207013:
            raise Refused("private", "no professional account has this name, and the API shows no others")
        raise Refused("missing", "no such Page") if code == 803 else Refused("failed", said)

    def cleaned(self, walk: Walk, content: Json) -> Json:
        """The addresses of further pages hold a token."""
        if type(content) is list:
            return [self.cleaned(walk, each) for each in content]
        if type(content) is not dict:
            return content
        return {
            name: True if name in ("next", "previous") and type(each) is str else self.cleaned(walk, each)
            for name, each in content.items()
        }
