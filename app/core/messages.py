"""Sentences for users, kept as a template and its facts so that each front can word them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    """An option by its Python name, such as `text_column`. A front shows its own name for it."""

    name: str


@dataclass(frozen=True)
class Counted:
    """ "3 rows" in English. A translation gets the number alone, and brings its own noun."""

    number: int
    noun: str


@dataclass(frozen=True)
class Linked:
    """A value beside what it stands for, such as a count and its rows. A page may link to that."""

    value: Any
    target: Any


class Listed(tuple[str, ...]):
    """A user's values. A sentence quotes the first `most`, and a front may offer them all."""

    most: int

    def __new__(cls, values: Iterable[str], most: int = 12) -> "Listed":
        listed = super().__new__(cls, values)
        listed.most = most
        return listed


class Message:
    """An English `str.format` template and its fields. With no fields, it is plain text.

    A field may be an `Option`, `Counted`, `Linked`, `Listed`, another `Message` or any plain value.
    """

    def __init__(self, template: str, /, **fields: Any) -> None:
        self.template, self.fields = template, fields

    def __str__(self) -> str:
        return Wording().render(self)

    def __repr__(self) -> str:
        return f"Message({str(self)!r})"


@dataclass(frozen=True)
class Wording:
    """How one front puts messages: what it calls an option, and in which language."""

    name_option: Callable[[str], str] = "`{}`".format
    translate: Callable[[str], str] = str
    # How the values of a `Listed` are put.
    quote: Callable[[str], str] = repr
    separator: str = ", "

    def render(self, message: Message) -> str:
        template = self.translate(message.template)
        return template.format_map(self.fields(message)) if message.fields else template

    def fields(self, message: Message) -> dict[str, Any]:
        """The message's fields, ready for its translated template."""
        is_english = self.translate(message.template) == message.template
        return {name: self._field(value, is_english) for name, value in message.fields.items()}

    def _field(self, value: Any, is_english: bool) -> Any:
        match value:
            case Message():
                return self.render(value)
            case Linked(inner, _):
                return self._field(inner, is_english)
            case Option(name):
                return self.name_option(name)
            case Counted(number, noun):
                return f"{number:,}" + (f" {noun}{'s' * (number != 1)}" if is_english else "")
            case Listed():
                return self._listed(value)
        return value

    def _listed(self, values: Listed) -> str:
        cut = (value if len(value) <= 40 else value[:40] + "…" for value in values[: values.most])
        shown = self.separator.join(map(self.quote, cut))
        if len(values) <= values.most:
            return shown
        more = len(values) - values.most
        return self.render(Message("{shown} and {more:,} more", shown=shown, more=more))


Notify = Callable[[Message], None]


def ignore(_: object) -> None:
    """The listener for callers who want no messages."""
