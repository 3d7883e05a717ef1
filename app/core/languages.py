"""The languages of texts and of messages."""

from bushu.core.errors import BushuError

LANGUAGES = ("zh", "ja", "en")


def check_language(lang: str) -> str:
    if str(lang).lower() not in LANGUAGES:
        raise BushuError("Unknown language {lang!r}. Choose one of: zh, ja, en.", lang=lang)
    return lang.lower()
