"""Keeps a walk through an account's messages, newest first, within the window and the limit."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self, TypeVar

import msgspec
from msgspec.structs import replace

from layercrawl.connectors.base import Context, Outcome
from layercrawl.cost import Policy
from layercrawl.values import parse_time

Id = TypeVar("Id")
DEFAULT_MAX_MESSAGES = 200  # unless the window has a start
MESSAGES_ON_TRIAL = 10


class Coverage(msgspec.Struct, frozen=True, omit_defaults=True):
    """How far an account has been read."""

    kept: int = 0
    pages: int = 0
    covered_from: datetime | None = None
    covered_until: datetime | None = None

    def finished(self) -> Outcome:
        return Outcome("fetched", None, False, self.covered_from, self.covered_until)

    def cut_short(self, reason: str) -> Outcome:
        return Outcome("fetched", reason, True, self.covered_from, self.covered_until)

    def after(
        self, messages: Sequence[tuple[Id, str | None]], context: Context, limit: int | None, *, is_last: bool
    ) -> tuple[list[Id], Self, Outcome | None]:
        """For one more page's ids and times: the ids to keep, the new coverage, and the outcome if the walk ends."""
        window, limit = context.window, limit_of(context, limit)
        # A message whose time did not arrive is kept, since nothing speaks against it.
        dated = [(message, time_or_none(at)) for message, at in messages]
        inside = [(message, at) for message, at in dated if window.admits(at)]
        kept = inside if limit is None else inside[: max(0, limit - self.kept)]
        times = [at for _, at in kept if at]
        oldest = dated[-1][1] if dated else None
        is_past_window = bool(oldest and window.since and oldest < window.since)
        began_later = any(at and window.until and at > window.until for _, at in dated)
        reached = replace(
            self,
            kept=self.kept + len(kept),
            pages=self.pages + 1,
            covered_from=window.since if is_past_window and kept == inside else min(times, default=self.covered_from),
            covered_until=window.until if began_later else self.covered_until or max(times, default=None),
        )
        outcome = None
        if kept == inside and (is_past_window or is_last):
            outcome = reached.finished()
        elif limit is not None and reached.kept >= limit:
            outcome = reached.cut_short(f"max_messages ({limit}) reached")
        elif context.max_pages and reached.pages >= context.max_pages:
            outcome = reached.cut_short(f"max_pages ({context.max_pages}) reached")
        return [message for message, _ in kept], reached, outcome


def limit_of(context: Context, limit: int | None) -> int | None:
    if context.is_trial:
        return MESSAGES_ON_TRIAL if limit is None else min(limit, MESSAGES_ON_TRIAL)
    return DEFAULT_MAX_MESSAGES if limit is None and context.window.since is None else limit


def usual_pages(limit: int | None, per_page: int) -> int:
    return Policy(per_page, 0).calls_for(DEFAULT_MAX_MESSAGES if limit is None else limit)


def time_or_none(text: str | None) -> datetime | None:
    try:
        return parse_time(text or "")
    except (ValueError, OverflowError):
        return None
