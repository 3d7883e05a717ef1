"""bushu's sentences in Chinese and Japanese, as gettext catalogues: `LANG/PART.po`."""

from collections.abc import Callable
from functools import cache
from importlib import resources

from bushu.core.languages import check_language
from bushu.core.messages import Wording
from bushu.core.values import without_invisible

# As HTML's `lang` names them, which is how a browser picks the right forms of Han characters.
LANGUAGE_TAGS = {"zh": "zh-Hans", "ja": "ja", "en": "en"}
_PUNCTUATION = {"zh": ("“{}”", "、"), "ja": ("「{}」", "")}


@cache
def catalogue(lang: str) -> dict[str, str]:
    """Each English template with its translation. English has none."""
    if check_language(lang) == "en":
        return {}
    from babel.messages.pofile import read_po

    translations: dict[str, str] = {}
    for path in (resources.files(__package__) / check_language(lang)).iterdir():
        with path.open("rb") as file:
            translations |= {str(m.id): str(m.string) for m in read_po(file) if m.id and m.string}
    return translations


def wording(lang: str, name_option: Callable[[str], str] = Wording.name_option) -> Wording:
    translations = catalogue(lang)
    if check_language(lang) == "en":
        return Wording(name_option)
    quotes, separator = _PUNCTUATION[check_language(lang)]
    return Wording(
        name_option,
        lambda template: translations.get(template, template),
        lambda value: quotes.format(" ".join(without_invisible(value).split())),
        separator,
    )
