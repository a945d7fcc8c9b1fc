"""Tells a text's language, for platforms that give none."""

import re
from functools import cache
from typing import Any

LEAST_CONFIDENCE = 0.5  # below it the language stays unknown, and a filter lets the message pass
_NOT_WORDS = re.compile(r"\S*(?:://|\.[a-z]{2,}/)\S*|[@#]\w+")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def detect_language(text: str) -> str | None:
    language, confidence = _identifier().classify(_NOT_WORDS.sub("", text[:600]))
    return language if confidence >= LEAST_CONFIDENCE and language != "zxx" else None


def known_languages() -> list[str]:
    return sorted(set(_identifier().labels) - {"zxx"})
