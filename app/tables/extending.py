"""The same table back, with new columns on the right."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter

from bushu.core.errors import BushuError
from bushu.core.files import StrPath, check_output
from bushu.core.messages import Counted, Message, Notify, ignore
from bushu.core.parallel import map_ahead
from bushu.tables import limits
from bushu.tables.detect.names import unused_names
from bushu.tables.read.reading import open_table
from bushu.tables.sheet import Sheet
from bushu.tables.table import (
    DEFAULT_OPTIONS,
    AddedCells,
    Annotate,
    ReadOptions,
    Results,
    Row,
    Table,
    batches,
)
from bushu.tables.write.new_sheet import AddSheet
from bushu.tables.write.writing import output_format, write_table

# Each batch costs a little by itself, as the model and the rows take turns in the cache.
_BATCH_ROWS = 6_000
_BATCH_CHARACTERS = 400_000


def extend_table(
    source: StrPath,
    output: StrPath | None,
    columns: Sequence[str],
    annotate: Annotate,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    notify: Notify = ignore,
    progress: Callable[[float | None], None] = ignore,
    on_open: Callable[[Table], None] = ignore,
    on_batch: Callable[[list[Row], Sequence[AddedCells]], None] | None = None,
    add_sheet: AddSheet | None = None,
    threads: int = 1,
    keys: Callable[[Table, list[Row]], list[str]] = Table.texts,
) -> int:
    """Copy a table, adding `columns` that `annotate` fills from each batch of texts.

    If a callback raises, no file is written.

    Args:
        source: A path, or "-" for stdin.
        output: A path, whose suffix chooses the format. With None, CSV goes to stdout.
        on_open: Gets the table before any row is annotated. It must not read `table.rows`.
        on_batch: Gets the rows of each batch and what `annotate` gave them, in the table's order.
        add_sheet: Gives one more sheet, after the last batch. Called only for a workbook's output.
        threads: How many batches `annotate` may work on at once.
        keys: What `annotate` gets for some rows, in place of their texts.

    Returns:
        The number of rows annotated.
    """
    if output is not None:
        output_format(output)
        check_output(output, [source])
    done = 0
    with open_table(source, options, notify) as (table, share_read):

        def annotate_rows(rows: list[Row]) -> Sequence[AddedCells]:
            return annotate(keys(table, rows))

        def count(rows: list[Row], cells: Sequence[AddedCells]) -> None:
            nonlocal done
            done += len(rows)
            if on_batch:
                on_batch(rows, cells)

        results = annotated_rows(
            table, share_read, len(columns), annotate_rows, notify, progress, count, threads
        )
        on_open(table)
        write_extended(table, output, columns, results, add_sheet, notify)
    progress(1.0)
    return done


def text_rows(table: Table, rows: list[Row]) -> list[Row]:
    """Those that get new cells. A blank line is a gap in a wide table, but a text in one column."""
    if all(map(attrgetter("is_record"), rows)) and all(map(attrgetter("cells"), rows)):
        return rows
    keeps_blanks = len(table.header) == 1
    return [row for row in rows if row.is_record and (row.cells or row.json_line or keeps_blanks)]


def annotated_rows(
    table: Table,
    share_read: Callable[[], float | None],
    added_columns: int,
    annotate: Callable[[list[Row]], Sequence[AddedCells]],
    notify: Notify = ignore,
    progress: Callable[[float | None], None] = ignore,
    on_batch: Callable[[list[Row], Sequence[AddedCells]], None] | None = None,
    threads: int = 1,
) -> Results:
    """Each row of an open table with its new cells. The rows are read as these are asked for."""
    last_row = table.parquet.metadata.num_rows if table.parquet else 0
    as_read = replace(table, header=list(table.header))
    if table.sheet:
        last_row = _fit_to_sheet(table, table.sheet, added_columns, notify)

    def annotated(batch: list[Row]) -> tuple[list[Row], list[Row], Sequence[AddedCells]]:
        rows = text_rows(as_read, batch)
        return batch, rows, annotate(rows) if rows else []

    def results() -> Iterator[Results]:
        passed, every_batch = 0, batches(table.rows, _BATCH_ROWS, _BATCH_CHARACTERS)
        for batch, rows, cells in map_ahead(annotated, every_batch, threads):
            if on_batch and rows:
                on_batch(rows, cells)
            if len(rows) == len(batch):
                yield zip(rows, cells, strict=True)
            else:
                added = dict(zip((row.number for row in rows), cells, strict=True))
                yield [(row, added.get(row.number, ())) for row in batch]
                passed += sum(not row.is_record for row in batch)
            progress(batch[-1].number / last_row if last_row else share_read())
        if passed:
            notify(
                Message(
                    "{source}: left {rows} of totals or repeated headers unlabelled.",
                    source=table.source,
                    rows=Counted(passed, "row"),
                )
            )

    return chain.from_iterable(results())


def _fit_to_sheet(table: Table, sheet: Sheet, added: int, notify: Notify) -> int:
    """Widen the table over any cell beside it, however far down. Returns the last row."""
    survey = sheet.survey(len(table.header), table.text_columns)
    if survey.last_column + added > limits.MAX_COLUMNS:
        raise BushuError(
            "{source}: a cell in column {column:,} leaves no room for more columns. "
            "Delete what stands to the right of the table.",
            source=table.source,
            column=survey.last_column,
        )
    if survey.uncomputed_texts:
        notify(
            Message(
                "{source}: the text of {rows} is a formula with no saved value, and counts as "
                "empty. Open and save the workbook to compute it.",
                source=table.source,
                rows=Counted(survey.uncomputed_texts, "row"),
            )
        )
    table.widen(survey.last_column)
    return survey.last_row


def _new_names(table: Table, columns: Sequence[str], notify: Notify) -> list[str]:
    names = unused_names(columns, table.header)
    for wanted, name in zip(columns, names, strict=True):
        if name != wanted:
            notify(
                Message(
                    "{source} has a column {name!r} already; the new one is {new_name!r}.",
                    source=table.source,
                    name=wanted,
                    new_name=name,
                )
            )
    return names


def write_extended(
    table: Table,
    output: StrPath | None,
    columns: Sequence[str],
    results: Results,
    add_sheet: AddSheet | None,
    notify: Notify,
) -> None:
    """Write `annotated_rows`. From a workbook to a workbook, all else in it is kept."""
    columns = _new_names(table, columns, notify)
    if table.sheet is None:
        write_table(output, table, columns, results, add_sheet, notify)
    elif output is not None and table.sheet.is_xlsx and output_format(output).startswith(".xls"):
        from bushu.tables.write.same_workbook import write_same_workbook

        write_same_workbook(output, table, columns, results, add_sheet, notify)
    else:
        notify(
            Message(
                "{source}: only this sheet's values are written. "
                "From .xlsx to .xlsx, the whole workbook is kept.",
                source=table.source,
            )
        )
        write_table(output, table, columns, results, add_sheet, notify)
