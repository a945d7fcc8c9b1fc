"""What a `youtube` connector may say."""

from typing import Literal

from pydantic import Field, SecretStr

from layercrawl.connectors.base import PlatformSettings
from layercrawl.values import Count, OneOrMore, Size

Part = Literal["uploads", "statistics", "featured", "subscriptions"]
API, WEBSITE = "https://youtube.googleapis.com", "https://www.youtube.com"
WELL_KNOWN_CHANNEL = "UCBR8-60-B28hp2BmDPdntcQ"  # YouTube's own


class YouTubeSettings(PlatformSettings):
    base_url: str = ""  # the API's or the website's, as there is a key or not
    api_key: SecretStr | None = None
    daily_quota: Size = 10_000
    max_messages: Count | None = None
    read: OneOrMore[Part] = Field(["uploads", "statistics", "featured", "subscriptions"])
