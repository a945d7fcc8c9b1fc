"""What an Instagram caption names."""

import re
from typing import Any

from layercrawl.links.recognising import urls_in
from layercrawl.parsing.fields import filled
from layercrawl.platforms.common.findings import hashtags_in

_MENTION = re.compile(r"(?<![\w@./])@([A-Za-z0-9_.]{0,29}[A-Za-z0-9_])")


def of_caption(text: str | None) -> dict[str, Any]:
    links = urls_in(text or "")
    return filled(
        text=text, hashtags=hashtags_in(text), mentions=_MENTION.findall(text or ""), links=links, all_links=links
    )
