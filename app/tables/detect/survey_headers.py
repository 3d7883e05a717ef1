"""The rows that Qualtrics, SurveyMonkey and their like put between the header and the answers."""

import re

from bushu.tables.detect.content import NUMBER_OR_DATE
from bushu.tables.detect.names import name_key
from bushu.tables.table import Row, extent

_IMPORT_ID = re.compile(r"\{['\"]ImportId['\"]")
_ANSWER_KIND = re.compile(
    r"(?i)open-ended response|[开開]放式回[答复覆应應]|自由(?:形式の|記述式?)回答"
)
_CODE = re.compile(r"(?:q|sq|qid|v)\d+\w{0,8}|startdate|enddate|responseid|respondentid")


def label_rows(header: Row, below: list[Row]) -> list[Row]:
    """Those of the first rows `below` that describe the columns further."""
    for at, row in enumerate(below[:2]):
        if any(_IMPORT_ID.match(row.text(column)) for column in range(extent(row))):
            return below[: at + 1]
    if not below:
        return []
    cells = [below[0].text(column).strip() for column in range(extent(below[0]))]
    if any(NUMBER_OR_DATE.fullmatch(cell[:200]) for cell in cells):
        return []
    if len(cells) > 1 and any(map(_ANSWER_KIND.fullmatch, cells)):
        return below[:1]
    codes = sum(bool(_CODE.fullmatch(name_key(header.text(n)))) for n in range(len(cells)))
    # An answer such as 未回答 may stand above numbers too, but not in every column of them.
    numeric = [cells[n] for n in range(len(cells)) if _holds_numbers(below[1:50], n)]
    is_labelled = all(cells) and len(set(cells)) == len(cells) and len(numeric) > 1
    is_monkey = name_key(header.text(0)) == "respondentid" and not cells[0]
    return below[:1] if codes and (is_labelled or is_monkey) else []


def wordings(header: Row, labels: list[Row]) -> dict[int, str]:
    """The question that each heading such as `Q2` stands for."""
    return {
        column: cell
        for row in labels[:1]
        for column in range(extent(row))
        if (cell := row.text(column).strip())
        and not _IMPORT_ID.match(cell)
        and not _ANSWER_KIND.fullmatch(cell)
        and header.text(column).isascii()
        and " " not in header.text(column).strip()
    }


def _holds_numbers(rows: list[Row], column: int) -> bool:
    values = [value for row in rows if (value := row.text(column).strip())]
    return bool(values) and all(NUMBER_OR_DATE.fullmatch(value[:200]) for value in values)
