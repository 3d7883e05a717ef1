"""Jinja templates, escaped and in one language."""

from functools import cache
from importlib import resources
from typing import TYPE_CHECKING, Any

from bushu.core.languages import check_language
from bushu.core.messages import Message
from bushu.core.translations import LANGUAGE_TAGS, wording

if TYPE_CHECKING:
    import jinja2


def render(template: str, lang: str, /, **context: Any) -> str:
    """Fill in a template, named from the top of the package, such as `report/model/report.html`.

    A page extends `web/base.html`. Beside `context`, every template has:

    - `_("English with a {field:,}", field=…)`, which translates. The sentence and its fields are
      escaped, except a field that a macro made. A `Message` is translated wherever it is printed.
    - `ui_lang`, and `language_tags` for the `lang` attribute of users' text.
    - The filters `number` and `percent`.
    """
    return _environment(check_language(lang)).get_template(template).render(context)


def percent(share: float, digits: int = 1) -> str:
    """Rounding never makes a share look like all or nothing."""
    step = 10 ** -(digits + 2)
    return f"{min(max(share, step), 1 - step) if 0 < share < 1 else share:.{digits}%}"


@cache
def _environment(lang: str) -> "jinja2.Environment":
    import jinja2
    from markupsafe import Markup, escape

    words = wording(lang)

    def as_html(message: Message) -> Markup:
        template = escape(words.translate(message.template))
        return template.format_map(words.fields(message)) if message.fields else template

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(
            lambda name: resources.files("bushu").joinpath(name).read_text("utf-8")
        ),
        autoescape=True,
        finalize=lambda value: as_html(value) if isinstance(value, Message) else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        _=lambda template, /, **fields: as_html(Message(template, **fields)),
        ui_lang=lang,
        language_tags=LANGUAGE_TAGS,
    )
    environment.filters.update(number="{:,}".format, percent=percent)
    return environment
