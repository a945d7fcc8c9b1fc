"""Keyed hashes, which are the same throughout a project and tell an outsider nothing."""

from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b


def hasher(project_id: str, purpose: str) -> Callable[[str], str]:
    @lru_cache(maxsize=200_000)
    def hashed(text: str) -> str:
        return blake2b(
            text.encode("utf-8", "replace"), digest_size=10, key=project_id.encode(), person=purpose.encode()
        ).hexdigest()

    return hashed
