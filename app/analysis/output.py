"""Where the rows of an analysis go: to one table, to a folder of them, or into memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bushu.analysis.job import Job
from bushu.analysis.records.sources import Source
from bushu.core.errors import BushuError
from bushu.core.files import StrPath, check_output
from bushu.core.messages import Listed, Notify, Option
from bushu.tables import ReadOptions, Row, Table, format_suffix
from bushu.tables.examples import rows_in_memory
from bushu.tables.extending import write_extended
from bushu.tables.frames import extend_frame, is_frame
from bushu.tables.table import AddedCells, Results
from bushu.tables.write.new_sheet import AddSheet
from bushu.tables.write.writing import output_format

# The column that tells the rows of several files or sheets apart, where they are one table.
_SOURCE = "source"
_KEPT_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx", ".xlsm")


def count_rows(job: Job, sources: Sequence[Source]) -> None:
    for source in sources:
        with job.annotated(source) as (_, results):
            for _ in results:
                pass


def held_rows(job: Job, sources: Sequence[Source]) -> Any:
    """A DataFrame of every row with its new columns."""
    frames = [_held(job, source, names_source=len(sources) > 1) for source in sources]
    if len(frames) == 1:
        return frames[0]
    import pandas as pd

    return pd.concat(map(_as_pandas, frames), ignore_index=True)


def write_rows(
    job: Job,
    sources: Sequence[Source],
    output: StrPath | None,
    add_sheet: AddSheet | None,
    notify: Notify,
) -> None:
    """As one table, or as the workbook that they are sheets of. With `None`, as CSV on stdout."""
    suffix = output_format(output)
    if len(sources) == 1:
        with job.annotated(sources[0], None, suffix not in (".jsonl", ".parquet")) as (table, rows):
            write_extended(table, output, job.columns, rows, add_sheet, notify)
    elif output is not None and suffix.startswith(".xls") and _is_xlsx(sources[0]):
        _write_sheets(job, sources, output, add_sheet, notify)
    else:
        _write_stacked(job, sources, output, add_sheet, notify)


@contextmanager
def folder_paths(
    folder: StrPath, files: Sequence[Source], others: Sequence[Any]
) -> Iterator[list[Path]]:
    """An output for each file, under its own name. A new folder that stays empty is removed."""
    path = Path(folder)
    if path.is_file() or (not path.is_dir() and format_suffix(path) in _KEPT_SUFFIXES):
        raise BushuError(
            "With several files, {option} names a folder, in which each is written under its own "
            "name. {path} is a file's name.",
            option=Option("output"),
            path=path,
        )
    names = list(map(_output_name, files))
    if clashes := [
        name for name in names if [n.casefold() for n in names].count(name.casefold()) > 1
    ]:
        raise BushuError(
            "Two of the files would both be written as {name}. Rename one.",
            name=Listed(clashes[:1]),
        )
    if is_new := not path.is_dir():
        check_output(path, others).mkdir()
    try:
        yield [check_output(path / name, [*others, *(f.data for f in files)]) for name in names]
    finally:
        if is_new and not any(path.iterdir()):
            path.rmdir()


def _output_name(file: Source) -> str:
    if is_frame(file.data) or file.data == "-":
        return f"{file.name}.csv"
    path, suffix = Path(file.data), format_suffix(file.data)
    if suffix in _KEPT_SUFFIXES:
        return path.name
    return path.stem + (".xlsx" if suffix == ".xls" else ".csv")


def _is_xlsx(source: Source) -> bool:
    with source.preview() as table:
        return bool(table.sheet and table.sheet.is_xlsx)


def _write_sheets(
    job: Job, sheets: Sequence[Source], output: StrPath, add_sheet: AddSheet | None, notify: Notify
) -> None:
    """Each sheet is extended in the workbook that the one before it left."""
    with TemporaryDirectory() as folder:
        drafts = [Path(folder, f"{n}{format_suffix(output)}") for n in range(len(sheets) - 1)]
        for sheet, copy, target in zip(sheets, [None, *drafts], [*drafts, output], strict=True):
            with job.annotated(sheet, copy) as (table, rows):
                last_sheet = add_sheet if target is output else None
                write_extended(table, target, job.columns, rows, last_sheet, notify)


def _write_stacked(
    job: Job,
    sources: Sequence[Source],
    output: StrPath | None,
    add_sheet: AddSheet | None,
    notify: Notify,
) -> None:
    headers = []
    for source in sources:
        with source.preview() as table:
            headers.append(table.header)
    if other := next((s for s, h in zip(sources, headers, strict=True) if h != headers[0]), None):
        raise BushuError(
            "{first} and {second} have different columns, so their rows cannot be one table. "
            "Name a folder with {option}.",
            first=sources[0].name,
            second=other.name,
            option=Option("output"),
        )

    def rows_of(source: Source) -> Iterator[tuple[Row, AddedCells]]:
        with job.annotated(source) as (_, results):
            yield from ((row, [*cells, source.name]) for row, cells in results if cells)

    rows = enumerate(chain.from_iterable(map(rows_of, sources)), 2)
    results: Results = ((row._replace(number=number), cells) for number, (row, cells) in rows)
    stacked = Table(sources[0].name, headers[0], [], iter(()), header_row=1)
    write_extended(stacked, output, [*job.columns, _SOURCE], results, add_sheet, notify)


def _held(job: Job, source: Source, names_source: bool) -> Any:
    frame, extra = source.data, [source.name] * names_source
    with job.annotated(source) as (table, results):
        if not is_frame(frame):
            limited = replace(table)
            table.rows = (row for row, _ in rows_in_memory(limited))
        rows = [(row, [*cells, *extra]) for row, cells in results if cells]
    if not is_frame(frame):
        import pandas as pd

        width = range(len(table.header))
        frame = pd.DataFrame([list(map(row.value, width)) for row, _ in rows], columns=table.header)
    columns = [*job.columns, *[_SOURCE] * names_source]
    added = [cells for _, cells in rows]
    return extend_frame(frame, columns, lambda _: added, ReadOptions(text_column="1"))


def _as_pandas(frame: Any) -> Any:
    import pandas as pd

    return (
        frame if isinstance(frame, pd.DataFrame) else pd.DataFrame(frame.to_dict(as_series=False))
    )
