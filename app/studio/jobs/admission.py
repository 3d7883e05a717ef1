"""Refusing a file that no choice of columns would mend, before it joins a project."""

import os
from pathlib import Path
from typing import IO

from bushu.core.errors import BushuError
from bushu.core.messages import Message, Option, ignore
from bushu.studio import limits
from bushu.studio.jobs.reading import too_many_rows
from bushu.studio.storage.copies import on_disk
from bushu.tables import ReadOptions, Table
from bushu.tables.extending import text_rows
from bushu.tables.read.reading import open_table
from bushu.tables.read.xlsx import XlsxSheet
from bushu.tables.table import batches

_ROWS_THAT_ARE_NO_RECORDS = 1_000  # at most: titles, headers and totals


def check_readable(content: IO[bytes], file_name: str) -> None:
    if content.seek(0, os.SEEK_END) > limits.MAX_FILE_BYTES:
        raise BushuError(too_large().template, **too_large().fields)
    try:
        with on_disk(content, file_name) as (path, _):
            _check_size(path, ReadOptions())
    except BushuError as error:
        if "option" not in error.fields:
            raise


def too_large() -> Message:
    return Message(
        "The file is over the limit of {megabytes} MB. Split it, or delete columns that you do not "
        "need.",
        megabytes=limits.MAX_FILE_BYTES // 10**6,
    )


def _check_size(path: Path, options: ReadOptions) -> None:
    try:
        with open_table(path, options, ignore) as (table, _):
            fewest, most = _row_bounds(table)
            if fewest > limits.MAX_ROWS + _ROWS_THAT_ARE_NO_RECORDS:
                raise too_many_rows(table.source)
            if most is None or most > limits.MAX_ROWS:
                _count_rows(table)
    except BushuError as error:
        if options.text_column or error.fields.get("option") != Option("text_column"):
            raise
        _check_size(path, ReadOptions("1", sheet=error.fields.get("sheet")))


def _row_bounds(table: Table) -> tuple[int, int | None]:
    """What can be told without parsing every cell, which in a large workbook takes seconds."""
    if isinstance(sheet := table.sheet, XlsxSheet):
        return sheet.xml.row_bounds()
    if table.sheet:
        return 0, table.sheet.survey(len(table.header), ()).last_row
    return (table.parquet.metadata.num_rows,) * 2 if table.parquet else (0, None)


def _count_rows(table: Table) -> None:
    count = characters = 0
    for batch in batches(table.rows, 5_000):
        texts = list(map(table.text, text_rows(table, batch)))
        count, characters = count + len(texts), characters + sum(map(len, texts))
        if count > limits.MAX_ROWS or characters > limits.MAX_CHARACTERS:
            raise too_many_rows(table.source)
