"""Checks of the arguments that `analyze` and `find_topics` share."""

import os
from collections.abc import Sequence
from typing import Any, TypeVar

from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Option
from bushu.tables.examples import is_path
from bushu.tables.frames import is_frame

Choice = TypeVar("Choice", bound=str)


def tables_given(source: Any, topics: Any) -> list[Any]:
    """One or more DataFrames or paths."""
    given = list(source) if isinstance(source, list | tuple) else [source]
    if not given or not all(is_frame(each) or is_path(each) for each in given):
        raise BushuError(
            "Expected a DataFrame or a file's path, not a {kind}. Put texts in a DataFrame.",
            kind=type(source).__name__,
        )
    paths = [each for each in given if is_path(each)]
    if [each for each in [*paths, topics] if is_path(each)].count("-") > 1:
        raise BushuError("The texts and the topics cannot both come from stdin.")
    seen = set()
    for path in paths if isinstance(source, list | tuple) else []:
        # `Path.exists` raises for a long text, which is what a list of texts would hold.
        if path != "-" and not os.path.exists(path):  # noqa: PTH110
            raise BushuError(
                "There is no file {path}. Check the path. In Python, put texts in a DataFrame.",
                path=Listed([str(path)]),
            )
        if (real := os.path.realpath(path)) in seen:
            raise BushuError(
                "{path} is named twice, so its rows would count twice.", path=str(path)
            )
        seen.add(real)
    return given


def one_of(given: str | None, choices: Sequence[Choice], option: Option) -> Choice | None:
    if given is None:
        return None
    for choice in choices:
        if choice == str(given).strip().lower():
            return choice
    raise BushuError(
        "Give {option} one of {choices}, not {given!r}.",
        option=option,
        choices=Listed(choices),
        given=given,
    )
