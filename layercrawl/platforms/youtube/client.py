"""Makes calls to the Data API, and tells the trouble of one channel from the trouble of all."""

from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

from layercrawl.connectors.base import Session
from layercrawl.connectors.exchange import Reply, Request, json_or_none
from layercrawl.connectors.pauses import Paused, Quota
from layercrawl.parsing.fields import every
from layercrawl.platforms.youtube.settings import API, WELL_KNOWN_CHANNEL, YouTubeSettings
from layercrawl.secrecy import Secrets

_SPENT = {"quotaExceeded", "dailyLimitExceeded"}
_THROTTLED = {"rateLimitExceeded", "userRateLimitExceeded"}
_NOT_ENABLED = {"accessNotConfigured", "SERVICE_DISABLED"}
_BAD_KEY = {"keyInvalid", "keyExpired", "ipRefererBlocked"}
_ORDINARY = {
    *("accountClosed", "accountSuspended", "channelNotFound", "playlistNotFound", "subscriberNotFound"),
    *("subscriptionForbidden", "videoNotFound"),
}


@dataclass(frozen=True)
class Call:
    reply: Reply
    content: Any  # None unless it succeeded
    reasons: set[str]

    @property
    def is_ordinary_refusal(self) -> bool:
        return bool(self.reasons & _ORDINARY)

    @property
    def failure(self) -> str:
        status = "a reply that cannot be read" if self.reply.status == 200 else f"HTTP {self.reply.status}"
        return " ".join([self.reply.trouble or status, *sorted(self.reasons)])


class Client:
    def __init__(self, settings: YouTubeSettings, key: str) -> None:
        self._settings, self._key, self._secrets = settings, key, Secrets(settings, {})
        self._quota = Quota(
            f"youtube {sha256(key.encode()).hexdigest()[:8]}", settings.daily_quota, "America/Los_Angeles"
        )

    async def call(self, resource: str, parameters: dict[str, Any], session: Session) -> Call:
        """A failure stands only if it comes again right after another call has succeeded."""
        call = await self._once(resource, parameters, session, retry=True)
        if call.content is not None or call.is_ordinary_refusal:
            return call
        if (
            await self._once("channels", {"part": "id", "id": WELL_KNOWN_CHANNEL}, session, retry=False)
        ).content is None:
            raise Paused(f"YouTube's API is out of reach: {call.failure}")
        return await self._once(resource, parameters, session, retry=False)

    async def _once(self, resource: str, parameters: dict[str, Any], session: Session, *, retry: bool) -> Call:
        query = urlencode({name: value for name, value in parameters.items() if value}, safe=",")
        url = f"{self._settings.base_url or API}/youtube/v3/{resource}?{query}"
        request = Request(f"{url}&{urlencode({'key': self._key})}", quota=self._quota)
        reply = await session.http.send(request, self._settings, session.meter, retry=retry, review=_reviewed)
        reply = replace(reply, url=url, body=self._secrets.scrub_reply(reply.body))
        if reply.status == 200 and not reply.fault:
            content = json_or_none(reply.body)
            is_list = isinstance(content, dict) and content.keys() & {"items", "kind", "pageInfo"}
            return Call(reply, content if is_list else None, set())
        reasons = _reasons(reply)
        if reasons & _SPENT:
            raise self._quota.spent("YouTube says that the day's quota is spent")
        if reasons & _NOT_ENABLED:
            raise Paused('the "YouTube Data API v3" is not enabled for this key; enable it in the Google Cloud console')
        if reasons & _BAD_KEY or any(reason.startswith("API_KEY_") for reason in reasons):
            raise Paused(
                f"YouTube refuses the `api_key` ({', '.join(sorted(reasons))}); check it, and its restrictions"
            )
        if reply.is_throttled:
            raise Paused(f"YouTube is throttling (HTTP {reply.status})")
        return Call(reply, None, reasons)


def _reasons(reply: Reply) -> set[str]:
    content = json_or_none(reply.body)
    return {*every("error.errors[].reason")(content), *every("error.details[].reason")(content)}


def _reviewed(reply: Reply) -> Reply:
    reasons = _reasons(reply) if reply.status != 200 else set()
    return replace(
        reply, is_throttled=reply.is_throttled or bool(reasons & _THROTTLED), is_final=bool(reasons & _SPENT)
    )
