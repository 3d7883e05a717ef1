"""Which language a browser asks for."""

import re

from bushu.core.translations import LANGUAGE_TAGS

_ENTRY = re.compile(r"\s*([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.\d*)?)\s*)?")


def preferred_language(accept_language: str) -> str:
    """The best of `zh`, `ja` and `en` by an Accept-Language header. Failing those, `en`."""
    entries = filter(None, map(_ENTRY.fullmatch, accept_language.lower().split(",")))
    weighted = [(entry[1], float(entry[2] or 1)) for entry in entries]
    offered = [(lang, weight) for lang, weight in weighted if lang in LANGUAGE_TAGS and weight]
    return max(offered, key=lambda each: each[1], default=("en", 0))[0]
