"""Messages in the studio's words: an option goes by its caption on the Columns screen."""

from bushu.core.messages import Message, Wording
from bushu.core.translations import wording
from bushu.serve.answers import CAPTIONS

_CAPTIONS = CAPTIONS | {
    "text_column": Message("Text"),
    "date_column": Message("Date"),
    "by": Message("Group"),
    "rating_column": Message("Rating"),
    "count_all": Message("Count every row"),
    "lang": Message("Language"),
}


def studio_wording(lang: str) -> Wording:
    def caption(option: str) -> str:
        return wording(lang).render(Message("“{option}”", option=_CAPTIONS.get(option, option)))

    return wording(lang, caption)
