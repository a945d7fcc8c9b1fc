"""Loads the statements in `cypher/`."""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout has it beside.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def statement(name: str, /, **slots: str) -> str:
    """Slots such as <Label> take layercrawl's own labels and types, never a user's or a platform's text.

    A slot such as <write/tie_parts> takes that file.
    """
    text = (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
    text = re.sub(r"<(\w+/\w+)>\n", lambda slot: statement(slot[1], **slots), text)
    return re.sub(r"<(\w+)>", lambda slot: slots[slot[1]], text)
