"""Decides, for one page of a channel's history, which messages are kept and whether to page on."""

from msgspec.structs import replace

from layercrawl.connectors.base import Context, Outcome
from layercrawl.connectors.coverage import Coverage
from layercrawl.platforms.telegram.markup import History


class Cursor(Coverage, frozen=True):
    before: int | None = None
    channel_id: str | None = None


def turn_page(
    history: History, cursor: Cursor, context: Context, limit: int | None, fault: str | None
) -> tuple[list[int], Cursor | Outcome]:
    """The ids to keep, and the next cursor or else the account's outcome."""
    fresh = [each for each in reversed(history.messages) if cursor.before is None or each["id"] < cursor.before]
    dated = [(each["id"], each["time"]) for each in fresh]
    ids, reached, outcome = cursor.after(dated, context, limit, is_last=history.before is None)
    if fault:
        return ids, reached.cut_short(fault)
    if not outcome and cursor.before is not None and (history.before or 0) >= cursor.before:
        return ids, reached.cut_short("the pages repeat")
    channel_id = cursor.channel_id or history.profile.get("channel_id")
    return ids, outcome or replace(reached, before=history.before, channel_id=channel_id)
