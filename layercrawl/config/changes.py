"""How one recorded config differs from another."""

import json
from collections.abc import Iterator
from typing import Any


def changes(before: Any, after: Any, place: str = "") -> Iterator[str]:
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after) == 1:
        before, after = before[0], after[0]
    are_alike = isinstance(before, dict) and isinstance(after, dict) and before.get("type") == after.get("type")
    if are_alike:
        for name in {**before, **after}:
            yield from changes(before.get(name), after.get(name), f"{place}.{name}".lstrip("."))
    elif (before or after or 0 in (before, after)) and before != after:
        yield f"{place} from {_shown(before)} to {_shown(after)}"


def _shown(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict) and "type" in value[0]:
        return ", ".join(each["type"] for each in value)
    if isinstance(value, dict) and "connector" in value:
        return f"a {value['connector']['type']} layer"
    return "none" if value in (None, [], {}) else json.dumps(value, ensure_ascii=False)
