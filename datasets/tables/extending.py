"""The same table back, with new columns on the right."""

from collections.abc import Callable, Iterator, Sequence

from bushu.datasets.errors import BushuError
from bushu.datasets.files import StrPath, check_output
from bushu.datasets.messages import Message, Notify, ignore
from bushu.datasets.tables.names import unused_names
from bushu.datasets.tables.reading import open_table
from bushu.datasets.tables.same_workbook import SheetXml
from bushu.datasets.tables.table import (
    DEFAULT_OPTIONS,
    AddedCells,
    Annotate,
    ReadOptions,
    Row,
    Table,
    batches,
)
from bushu.datasets.tables.writing import Results, open_output, output_format, write_table

_BATCH_ROWS = 2_000
_BATCH_CHARACTERS = 1_000_000


def extend_table(
    source: StrPath,
    output: StrPath | None,
    columns: Sequence[str],
    annotate: Annotate,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    notify: Notify = ignore,
    progress: Callable[[float | None], None] = ignore,
) -> int:
    """Copy a table, adding `columns` that `annotate` fills from each batch of texts.

    `source` is a path, or "-" for stdin. With no `output`, CSV goes to stdout. Returns the
    number of rows annotated.
    """
    if output is not None:
        output_format(output)
        check_output(output, [source])
    done = 0
    with open_table(source, options, notify) as (table, share_read):

        def results() -> Iterator[tuple[Row, AddedCells]]:
            nonlocal done
            for batch in batches(table.rows, _BATCH_ROWS, _BATCH_CHARACTERS):
                # A blank line is a gap in a wide table, but an empty text in a single column.
                rows = [row for row in batch if row.cells or row.json_line or is_one_column]
                cells = annotate([table.text(row) for row in rows]) if rows else []
                added = dict(zip((row.number for row in rows), cells, strict=True))
                yield from ((row, added.get(row.number, ())) for row in batch)
                done += len(rows)
                progress(_share_of_sheet(table, batch[-1]) if table.sheet else share_read())

        is_one_column = len(table.header) == 1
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
        _write(table, output, names, results(), notify)
    progress(1.0)
    return done


def _share_of_sheet(table: Table, row: Row) -> float | None:
    total = table.sheet and table.sheet.stated_rows
    return row.number / total if total and total >= row.number else None


def _write(
    table: Table, output: StrPath | None, columns: Sequence[str], results: Results, notify: Notify
) -> None:
    if table.sheet is None:
        write_table(output, table, columns, results, notify)
        return
    sheet = SheetXml(table, table.sheet, notify)
    suffix, needed = output_format(output), ".xlsm" if table.sheet.has_macros else ".xlsx"
    if output is None or suffix not in (".xlsx", ".xlsm"):
        notify(
            Message(
                "{source}: only its values are written; {suffix} keeps the whole workbook.",
                source=table.source,
                suffix=needed,
            )
        )
        table.header += [""] * (sheet.width - len(table.header))
        write_table(output, table, columns, results, notify)
    elif suffix == ".xlsx" != needed:
        raise BushuError(
            "Cannot write {output}: Excel opens a workbook with macros only as .xlsm. "
            "End the name in .xlsm.",
            output=str(output),
        )
    elif suffix != needed:
        raise BushuError(
            "Cannot write {output}: the input has no macros. End the name in .xlsx.",
            output=str(output),
        )
    else:
        with open_output(output) as file:
            sheet.write(file, columns, results, notify)
