"""Which sheet of a workbook holds the texts."""

from collections.abc import Iterator

from bushu.core.errors import BushuError
from bushu.core.messages import Listed, Message, Notify, Option
from bushu.tables.detect.columns import text_candidates
from bushu.tables.detect.headers import named_header, table_from_ragged_grid
from bushu.tables.sheet import Sheet
from bushu.tables.table import ReadOptions, Row, Table, extent, peek


def read_workbook(source: str, sheets: list[Sheet], options: ReadOptions, notify: Notify) -> Table:
    tables, errors = {}, {}
    candidates = _candidates(source, sheets, options.sheet)
    for sheet in candidates:
        sample, rows = peek(_rows(sheet))
        if len(candidates) > 1 and not any(map(extent, sample)):
            continue
        try:
            tables[sheet.name] = table_from_ragged_grid(source, rows, options)
        except BushuError as error:
            errors[sheet.name] = error
        else:
            tables[sheet.name].sheet = sheet
    promise = {name: _promise(table, options) for name, table in tables.items()}
    # The sheet that could not be read may be the real one, unless another names its text.
    if errors and not any(is_named for *_, is_named in promise.values()):
        name, fault = next(iter(errors.items()))
        raise fault if len(sheets) == 1 else in_sheet(fault, name)
    if not tables:
        raise BushuError("{source}: every sheet is empty. Check that it was saved.", source=source)
    chosen = max(promise, key=promise.__getitem__)
    if tables[chosen].header_row:
        alike = [name for name in tables if tables[name].header == tables[chosen].header]
        filled = [name for name in alike if tables[name].sample]
        chosen = next(iter(filled), chosen)
        tables[chosen].alike_sheets = filled
    if others := [name for name in [*tables, *errors] if name != chosen]:
        notify(
            Message(
                "{source}: using sheet {sheet!r}, not {choices}. {option} picks another.",
                source=source,
                sheet=chosen,
                choices=Listed(others),
                option=Option("sheet"),
            )
        )
    else:
        notify(Message("{source}: using sheet {sheet!r}.", source=source, sheet=chosen))
    return tables[chosen]


def in_sheet(error: BushuError, name: str) -> BushuError:
    """The same error with the same fields, naming its sheet."""
    return BushuError(
        "{fault} This is about the sheet {sheet!r}.",
        fault=error.message,
        sheet=name,
        **error.fields,
    )


def _candidates(source: str, sheets: list[Sheet], wanted: str | None) -> list[Sheet]:
    if wanted is None:
        return [sheet for sheet in sheets if sheet.is_visible] or sheets
    key = str(wanted).strip().casefold()
    found = [sheet for sheet in sheets if sheet.name == wanted]
    found = found or [sheet for sheet in sheets if sheet.name.strip().casefold() == key]
    found = found or [sheet for number, sheet in enumerate(sheets, 1) if str(number) == key]
    if not found:
        raise BushuError(
            "{source}: no sheet is named {name!r}. Give {option} one of {choices}, or its number.",
            source=source,
            name=wanted,
            option=Option("sheet"),
            choices=Listed(sheet.name for sheet in sheets),
        )
    return found


def _promise(table: Table, options: ReadOptions) -> tuple[bool, int, bool]:
    """Rank a sheet: data outdoes a cover page or a few notes by its length and column names."""
    is_named = bool(table.header_row and named_header([Row(1, table.header)], options))
    try:
        # Several possible texts count too, or a cover page would win over a survey.
        has_text = bool(text_candidates(table, options)) or is_named
    except BushuError:  # the column that was asked for is not in this sheet
        has_text = is_named and options.text_column is None
    length = min(len(table.sample) * (10 if is_named else 1), 100)
    return has_text and bool(table.sample), length, is_named


def _rows(sheet: Sheet) -> Iterator[Row]:
    """Rows up to the last that holds something. One that holds nothing has no cells."""
    totals, last = {table.bottom: table for table in sheet.tables_with_totals()}, 0
    for number, cells in sheet.filled_rows():
        for blank in range(last + 1, number):
            yield Row(blank, ())
        # A small table beside the data may end level with any of its rows.
        table = totals.get(number)
        is_total = table and len(cells) <= table.right and not any(cells[: table.left - 1])
        yield Row(number, cells, is_record=not is_total)
        last = number
