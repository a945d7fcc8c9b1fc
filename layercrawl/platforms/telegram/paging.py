"""Decides, for one page of a channel's history, which messages are kept and whether to page on."""

from datetime import datetime
from typing import Any

import msgspec

from layercrawl.config.values import Window, parse_time
from layercrawl.connectors.base import Outcome
from layercrawl.platforms.telegram.markup import History


class Cursor(msgspec.Struct, frozen=True, omit_defaults=True):
    """How far a channel has been read, going back from its newest message."""

    before: int | None = None
    kept: int = 0
    channel_id: str | None = None
    covered_from: datetime | None = None
    covered_until: datetime | None = None

    def finished(self) -> Outcome:
        return Outcome("fetched", None, False, self.covered_from, self.covered_until)

    def cut_short(self, reason: str) -> Outcome:
        return Outcome("fetched", reason, True, self.covered_from, self.covered_until)


def turn_page(
    history: History, cursor: Cursor, window: Window, limit: int | None, fault: str | None
) -> tuple[list[int], Cursor | Outcome]:
    """The ids to keep, and the next cursor or else the account's outcome."""
    fresh = [each for each in history.messages if cursor.before is None or each["id"] < cursor.before]
    # Newest first. A message whose time did not arrive is kept, since nothing speaks against it.
    dated = [(each["id"], _time(each)) for each in reversed(fresh)]
    too_new = {post for post, at in dated if at and window.until and at > window.until}
    too_old = {post for post, at in dated if at and window.since and at < window.since}
    inside = [(post, at) for post, at in dated if post not in too_new | too_old]
    kept = inside if limit is None else inside[: max(0, limit - cursor.kept)]
    times = [at for _, at in kept if at]
    is_past_window = bool(dated) and dated[-1][0] in too_old
    reached = Cursor(
        history.before,
        cursor.kept + len(kept),
        cursor.channel_id or history.profile.get("channel_id"),
        window.since if is_past_window and kept == inside else min(times, default=cursor.covered_from),
        window.until if too_new else cursor.covered_until or max(times, default=None),
    )
    ids = [post for post, _ in kept]
    if fault:
        return ids, reached.cut_short(fault)
    if kept == inside and (is_past_window or history.before is None):
        return ids, reached.finished()
    if limit is not None and reached.kept >= limit:
        return ids, reached.cut_short(f"max_messages ({limit}) reached")
    if cursor.before is not None and (history.before or 0) >= cursor.before:
        return ids, reached.cut_short("the pages repeat")
    return ids, reached


def _time(message: dict[str, Any]) -> datetime | None:
    try:
        return parse_time(message["time"] or "")
    except ValueError:
        return None
