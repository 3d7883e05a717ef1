"""Formats with a record a line: JSON Lines, fastText's, and plain texts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bushu.core.errors import BushuError
from bushu.core.messages import Listed
from bushu.tables.table import Row, Table, peek

_LABEL = "__label__"
_FASTTEXT_LINE = re.compile(rf"((?:\s*{_LABEL}\S*)+)\s?(?:, )?(.*)", re.DOTALL)


def read_plain_lines(source: str, lines: Iterator[str]) -> Table:
    rows = (Row(number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1))
    return Table(source, ["text"], *peek(rows))


def read_fasttext(source: str, lines: Iterator[str]) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines, 1):
            line = line.rstrip("\r\n")
            match = _FASTTEXT_LINE.fullmatch(line)
            marks, text = match.groups() if match else ("", line)
            label = ",".join(mark.removeprefix(_LABEL) for mark in marks.split())
            if _LABEL in label + text:
                raise BushuError(
                    "{source}, line {line}: a misplaced __label__. "
                    "Put each text's labels at the start of its line.",
                    source=source,
                    line=number,
                )
            yield Row(number, [label, text] if line else [])

    return Table(source, ["label", "text"], *peek(rows()))


def read_json_lines(source: str, lines: Iterator[str]) -> Table:
    """The header is the keys of the first records. Any later keys form one extra last cell."""
    keys: dict[str, None] = {}

    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines, 1):
            if line := line.strip():
                record = _parse(source, number, line)
                if not has_header:
                    keys.update(dict.fromkeys(record))
                cells = [record.pop(key, None) for key in keys]
                yield Row(number, [*cells, record] if record else cells, line)

    has_header = False
    sample, every_row = peek(rows())
    has_header = True
    return Table(source, list(keys), sample, every_row)


def _parse(source: str, number: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise BushuError(
            "{source}, line {line}: {start} is not one whole JSON object. "
            "JSON Lines has one on each line, such as {example}.",
            source=source,
            line=number,
            start=Listed([line[:200]]),
            example='{"text": "…"}',
        )
    return record
