"""The error that users are meant to read."""

from importlib.util import find_spec
from typing import Any

from bushu.core.messages import Message


class BushuError(ValueError):
    """A fault in the input or the set-up.

    `str(error)` is an English sentence that says where the fault is and what to do next.
    `error.fields` holds its facts by name, such as the `choices` for an option.

    Example:
        >>> try:
        ...     bushu.load("zh-sentiment").label_frame(reviews, text_column="none")
        ... except bushu.BushuError as error:
        ...     print(list(error.fields["choices"]))
        ['text', 'label']
    """

    def __init__(self, template: str, /, **fields: Any) -> None:
        self.message = Message(template, **fields)
        super().__init__(str(self.message))

    @property
    def fields(self) -> dict[str, Any]:
        return self.message.fields


def require(extra: str, purpose: str, *modules: str) -> None:
    """Stop, naming the install command, unless every module is there. Imports none of them."""
    for module in modules:
        if find_spec(module) is None:
            raise BushuError(
                "{purpose} needs {module}, which is not installed. "
                'In your copy of bushu, run: pip install ".[{extra}]"',
                purpose=Message(purpose),
                module=module,
                extra=extra,
            )
