"""The error that users are meant to read."""

from importlib.util import find_spec


class BushuError(ValueError):
    """A fault in the input or the set-up. The message says where it is and what to do next."""


def require(extra: str, purpose: str, *modules: str) -> None:
    """Stop, naming the install command, unless every module is there. Imports none of them."""
    for module in modules:
        if find_spec(module) is None:
            raise BushuError(
                f"{purpose} needs {module}, which is not installed. "
                f'In your copy of bushu, run: pip install ".[{extra}]"'
            )
