"""Reading .xlsx: the sheet that holds the texts, with formulas as their saved values."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from bushu.datasets.errors import BushuError
from bushu.datasets.messages import Listed, Message, Notify, Option
from bushu.datasets.tables import limits
from bushu.datasets.tables.columns import find_text_columns
from bushu.datasets.tables.headers import extent, named_header, table_from_grid
from bushu.datasets.tables.sheet import Sheet
from bushu.datasets.tables.streams import Stream
from bushu.datasets.tables.table import ReadOptions, Row, Table, peek

# How a workbook spells characters that XML cannot hold.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF]|D[89A-F][0-9A-F]{2})_")


def read_workbook(stream: Stream, options: ReadOptions, notify: Notify) -> Table:
    import openpyxl

    with explaining_damage(stream.source):
        content = _load(stream)
        archive = zipfile.ZipFile(content)
        _check_size(stream.source, archive)
        book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
        has_macros = b"macroEnabled.main" in archive.read("[Content_Types].xml")
    tables, errors = {}, {}
    sheets = _candidates(stream.source, book.worksheets, options.sheet)
    for sheet in sheets:
        source = stream.source
        place = Sheet(archive, sheet._worksheet_path, sheet.max_row, has_macros)
        sample, rows = peek(_rows(source, sheet))
        if len(sheets) > 1 and not any(map(extent, sample)):
            continue
        try:
            table = table_from_grid(source, rows, options)
        except BushuError as error:
            errors[sheet.title] = error
            continue
        table.sheet = place
        table.header += [""] * (max(map(extent, table.sample), default=0) - len(table.header))
        tables[sheet.title] = table
    promise = {title: _promise(table, options) for title, table in tables.items()}
    # The sheet that could not be read may be the real one, unless another names its text.
    if errors and not any(is_named for *_, is_named in promise.values()):
        title, fault = next(iter(errors.items()))
        raise BushuError(
            "{fault} This is about the sheet {sheet!r}.",
            fault=fault.message,
            sheet=title,
            **fault.fields,
        )
    if not tables:
        raise BushuError(
            "{source}: every sheet is empty. Check that it was saved.", source=stream.source
        )
    chosen = max(promise, key=promise.__getitem__)
    if tables[chosen].header_row:
        alike = [title for title in tables if tables[title].header == tables[chosen].header]
        chosen = next((title for title in alike if tables[title].sample), chosen)
    if others := [title for title in [*tables, *errors] if title != chosen]:
        notify(
            Message(
                "{source}: using sheet {sheet!r}, not {choices}. {option} picks another.",
                source=stream.source,
                sheet=chosen,
                choices=Listed(others),
                option=Option("sheet"),
            )
        )
    return tables[chosen]


@contextmanager
def explaining_damage(source: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about features that only saving would lose
            yield
    except BushuError:
        raise
    except MemoryError as error:
        raise BushuError(
            "{source} does not fit in memory. Save the sheet as CSV.", source=source
        ) from error
    except Exception as error:  # zipfile and openpyxl raise a dozen kinds on a damaged file
        raise BushuError(
            "{source} cannot be read as an .xlsx workbook. "
            "Save it again as .xlsx or CSV; if it is a zip archive, unpack it.",
            source=source,
        ) from error


def _load(stream: Stream) -> io.BytesIO:
    content = io.BytesIO()
    while chunk := stream.read(1 << 20):
        content.write(chunk)
        if content.tell() > limits.MAX_WORKBOOK_BYTES:
            raise _too_large(stream.source)
    return content


def _check_size(source: str, archive: zipfile.ZipFile) -> None:
    # zipfile stops reading at the stated size, so an understated one does no harm.
    unpacked = sum(part.file_size for part in archive.infolist())
    packed = sum(part.compress_size for part in archive.infolist())
    plausible = max(limits.HARMLESS_WORKBOOK_BYTES, limits.MAX_PACKING_RATIO * packed)
    if unpacked > min(limits.MAX_WORKBOOK_BYTES, plausible):
        raise _too_large(source)


def _too_large(source: str) -> BushuError:
    return BushuError(
        "{source} unpacks to more than the limit of {megabytes} MB, or to over {ratio} times "
        "its size. Save the sheet as CSV.",
        source=source,
        megabytes=limits.MAX_WORKBOOK_BYTES // 10**6,
        ratio=limits.MAX_PACKING_RATIO,
    )


def _candidates(source: str, sheets: list[Any], wanted: str | None) -> list[Any]:
    if wanted is None:
        found = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    else:
        key = str(wanted).strip().casefold()
        found = [sheet for sheet in sheets if sheet.title.strip().casefold() == key]
        found = found or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == key]
    if not found:
        raise BushuError(
            "{source}: no sheet is named {name!r}. Give {option} one of {choices}, or its number.",
            source=source,
            name=wanted,
            option=Option("sheet"),
            choices=Listed(sheet.title for sheet in sheets),
        )
    return found


def _promise(table: Table, options: ReadOptions) -> tuple[bool, int, bool]:
    """Rank a sheet: data outdoes a cover page or a few notes by its length and column names."""
    is_named = bool(table.header_row and named_header([Row(1, table.header)], options))
    try:
        find_text_columns(table, options)
    except BushuError:
        has_text = is_named and options.text_column is None
    else:
        has_text = True
    length = min(len(table.sample) * (10 if is_named else 1), 100)
    return has_text and bool(table.sample), length, is_named


def _rows(source: str, sheet: Any) -> Iterator[Row]:
    """Rows up to the last that holds something. One that holds nothing has no cells."""
    sheet.reset_dimensions()  # many exporters state a wrong size
    numbered = enumerate(sheet.iter_rows(values_only=True), 1)
    last = 0
    while True:
        with explaining_damage(source):
            chunk = list(islice(numbered, 100))
        if not chunk:
            return
        for number, values in chunk:
            if number > limits.EXCEL_ROWS:
                raise BushuError(
                    "{source} has more rows than a sheet can. Save it as CSV.", source=source
                )
            cells = [_unescape(v) if isinstance(v, str) else v for v in values]
            while cells and cells[-1] is None:
                cells.pop()
            if cells:
                yield from (Row(blank, []) for blank in range(last + 1, number))
                yield Row(number, cells)
                last = number


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)
