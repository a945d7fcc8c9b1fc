"""Tells a text's language, for platforms that give none."""

import re
from functools import cache, lru_cache
from typing import Any

LEAST_CONFIDENCE = 0.5  # below it the language stays unknown, and a filter lets the message pass
_NOT_WORDS = re.compile(r"\S*(?:://|\.[a-z]{2,}/)\S*|[@#]\w+")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.nb_ptc = identifier.nb_ptc.astype("float32")  # or it would convert its weights anew for each text
    return identifier


def detect_language(text: str) -> str | None:
    return _language_of(text[:600])


@lru_cache(maxsize=10_000)  # a forward has its original's text
def _language_of(start: str) -> str | None:
    has_others = "/" in start or "@" in start or "#" in start
    language, confidence = _identifier().classify(_NOT_WORDS.sub("", start) if has_others else start)
    return language if confidence >= LEAST_CONFIDENCE and language != "zxx" else None


def known_languages() -> list[str]:
    return sorted(set(_identifier().labels) - {"zxx"})
