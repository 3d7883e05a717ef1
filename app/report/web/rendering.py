"""Jinja templates, escaped and in one language."""

import re
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache
from importlib import resources
from string import Formatter
from typing import TYPE_CHECKING, Any

from bushu.core.languages import check_language
from bushu.core.messages import Linked, Message, Wording
from bushu.core.translations import LANGUAGE_TAGS, wording

if TYPE_CHECKING:
    import jinja2
    from markupsafe import Markup

Address = Callable[[Any], str]
# One of these in a name would reorder the figures that follow it.
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc]")
_address: ContextVar[Address | None] = ContextVar("address", default=None)


def render(template: str, lang: str, /, link_to: Address | None = None, **context: Any) -> str:
    """Fill in a template, named from the top of the package, such as `report/model/report.html`.

    A page extends `web/base.html`. Beside `context`, every template has:

    - `_("English with a {field:,}", field=…)`, which translates. The sentence and its fields are
      escaped, except a field that a macro made. A `Message` is translated wherever it is printed.
    - `ui_lang`, and `language_tags` for the `lang` attribute of users' text.
    - The filters `number` and `percent`.
    - `linked(value, target)`. It and each `Linked` field become a link where `link_to` gives the
      address of a target, and are plain text otherwise.
    """
    token = _address.set(link_to)
    try:
        return _environment(check_language(lang)).get_template(template).render(context)
    finally:
        _address.reset(token)


def percent(share: float, digits: int = 1) -> str:
    """Rounding never makes a share look like all or nothing."""
    step = 10 ** -(digits + 2)
    return f"{min(max(share, step), 1 - step) if 0 < share < 1 else share:.{digits}%}"


def _linked(value: Any, target: Any) -> "Markup":
    from markupsafe import Markup, escape

    if (address := _address.get()) is None:
        return escape(value)
    return Markup(f'<a class="rows" href="{escape(address(target))}">{escape(value)}</a>')


def _without_direction(text: str) -> str:
    return text if hasattr(text, "__html__") else _DIRECTION_MARKS.sub("", text)


def _pieces(message: Message, words: Wording) -> Iterator[str]:
    template, formatter = words.translate(message.template), Formatter()
    if not message.fields:
        yield template
        return
    worded = words.fields(message)
    for literal, name, spec, conversion in formatter.parse(template):
        yield literal
        if not name:
            continue
        given = message.fields[name]
        if isinstance(given, Message):
            yield from _pieces(given, words)
        elif hasattr(given, "__html__"):
            yield given
        else:
            text = format(formatter.convert_field(worded[name], conversion), spec or "")
            text = _without_direction(text)
            # Isolated by characters and not by a tag, since a sentence may stand in an attribute.
            text = f"\u2068{text}\u2069" if _RIGHT_TO_LEFT.search(text) else text
            yield _linked(text, given.target) if isinstance(given, Linked) else text


@cache
def _environment(lang: str) -> "jinja2.Environment":
    import jinja2
    from markupsafe import Markup

    words = wording(lang)

    def as_html(message: Message) -> Markup:
        return Markup().join(_pieces(message, words))

    def printed(value: Any) -> Any:
        if isinstance(value, Message):
            return as_html(value)
        return _without_direction(value) if isinstance(value, str) else value

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(
            lambda name: resources.files("bushu").joinpath(name).read_text("utf-8")
        ),
        autoescape=True,
        finalize=printed,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        _=lambda template, /, **fields: as_html(Message(template, **fields)),
        linked=lambda value, target: _linked(printed(value), target),
        ui_lang=lang,
        language_tags=LANGUAGE_TAGS,
    )
    environment.filters.update(number="{:,}".format, percent=percent)
    return environment
