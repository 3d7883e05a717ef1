"""`bushu.analyze`: its arguments are checked, and a job is run."""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from threadpoolctl import threadpool_limits

from bushu.analysis.job import Job
from bushu.analysis.topics_file import read_topics
from bushu.api.analysis_result import Analysis
from bushu.core.errors import BushuError
from bushu.core.files import StrPath, check_output
from bushu.core.messages import Listed, Message, Option
from bushu.core.progress import Listener, Monitor
from bushu.report.summary.wording import language_warning, opening
from bushu.tables import ReadOptions, Row
from bushu.tables.examples import is_path
from bushu.tables.frames import extend_frame, is_frame
from bushu.tables.options import TableOptions
from bushu.tables.table import AddedCells
from bushu.tables.write.writing import output_format


def analyze(
    source: Any,
    output: StrPath | None = None,
    *,
    topics: StrPath | Mapping[str, Sequence[str]] | None = None,
    by: str | None = None,
    date_column: str | None = None,
    report: StrPath | None = None,
    lang: str | None = None,
    ui_lang: str | None = None,
    verbose: bool = True,
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    **table: Unpack[TableOptions],
) -> Analysis:
    """Find what Chinese or Japanese texts complain about, with no labels.

    Each row gains `sentiment`, `confidence`, `flags`, and a column `topic_<name>` for each topic.

    Args:
        source: A DataFrame, a file, or "-" for stdin.
        output: A file for the rows, "-" for CSV on stdout, or `os.devnull`. They are then streamed,
            and not held as `rows`. A workbook gains the summary as a sheet.
        topics: In place of the built-in ones: a file, or each name with a few example words. A
            built-in name with no words keeps that topic.
        by: A column of products, shops or other groups to compare.
        date_column: For the trend. An obvious one is found by itself.
        report: An HTML file for the summary.
        lang: `zh` or `ja`. By default it is told from the text.
        ui_lang: The summary's language: `zh`, `ja` or `en`. By default, the text's.
        verbose: Show progress and the main results on stderr.
        on_event: Called with each `Event`.
        cancel: Set it from another thread to stop with a `BushuError`, and write nothing.
        **table: `text_column`, `label_column`, `sheet`, `encoding` and `no_header`. The texts of
            several text columns count as one.

    Example:
        >>> analysis = bushu.analyze(reviews, topics={"房间": ["房间", "床"], "price": []})
        >>> list(analysis.rows.columns)[2:]
        ['sentiment', 'confidence', 'flags', 'topic_房间', 'topic_price']
    """
    if not is_frame(source) and not is_path(source):
        raise BushuError(
            "Expected a DataFrame or a file's path, not a {kind}. Put texts in a DataFrame.",
            kind=type(source).__name__,
        )
    lang = _one_of(lang, ["zh", "ja"], Option("lang"))
    ui_lang = _one_of(ui_lang, ["zh", "ja", "en"], Option("ui_lang"))
    _check_paths(source, topics, output, report)
    monitor = Monitor(verbose, on_event, cancel)
    job = Job(
        source, ReadOptions(**table), monitor, by=by, date_column=date_column, lang=lang,
        ui_lang=ui_lang, topics=None if topics is None else read_topics(topics, monitor.note),
    )  # fmt: skip
    rows = None
    # The products are small. On a busy machine, BLAS's waiting threads make them 5 times slower.
    with monitor.stage(Message("Analysing")), threadpool_limits(1, "blas"):
        if output is None:
            rows = _as_frame(source, job.columns, *job.hold())
        elif str(output) == os.devnull:
            job.count()
        else:
            job.write(None if output == "-" else output)
        analysis = Analysis(job.tally, ui_lang, rows, job.summary)
    if report is not None:
        analysis.write_report(report)
    for sentence in [*opening(job.summary), *language_warning(job.summary)]:
        monitor.note(sentence)
    return analysis


def _one_of(given: str | None, choices: list[str], option: Option) -> str | None:
    if given is not None and str(given).lower() not in choices:
        raise BushuError(
            "Give {option} one of {choices}, not {given!r}.",
            option=option,
            choices=Listed(choices),
            given=given,
        )
    return given and given.lower()


def _check_paths(source: Any, topics: Any, output: StrPath | None, report: StrPath | None) -> None:
    if is_path(source) and is_path(topics) and source == topics == "-":
        raise BushuError("The texts and the topics cannot both come from stdin.")
    if output is not None and output != "-" and str(output) != os.devnull:
        output_format(output)
        check_output(output, [source, topics])
    if report is not None:
        check_output(report, [source, topics, output])


def _as_frame(
    source: Any, columns: list[str], header: list[str], results: list[tuple[Row, AddedCells]]
) -> Any:
    if not is_frame(source):
        import pandas as pd

        width = range(len(header))
        source = pd.DataFrame([list(map(row.value, width)) for row, _ in results], columns=header)
    added = [cells for _, cells in results]
    return extend_frame(source, columns, lambda _: added, ReadOptions(text_column="1"))
