"""`bushu.analyze`: its arguments are checked, and a job is run."""

import hashlib
import os
import pickle
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Unpack, get_args

from threadpoolctl import threadpool_limits

from bushu.analysis import output as outputs
from bushu.analysis.codebook.reading import MAX_TOPICS, read_codebook
from bushu.analysis.job import Job, Settings, Taught
from bushu.analysis.mentions.columns import Measure
from bushu.analysis.records.reader import RecordOptions
from bushu.analysis.records.sources import sources_of
from bushu.analysis.summary.results import Summary
from bushu.analysis.summary.summarise import summarise
from bushu.api.analysis_result import Analysis
from bushu.api.arguments import one_of, tables_given
from bushu.classifier import Classifier, load
from bushu.core.errors import BushuError
from bushu.core.files import StrPath, check_output, check_suffix
from bushu.core.messages import Message, Option
from bushu.core.progress import Listener, Monitor
from bushu.report.summary import notes
from bushu.report.summary.opening import opening
from bushu.report.summary.sheet import summary_sheet
from bushu.report.summary.writing import REPORT_SUFFIXES
from bushu.tables import NewSheet, ReadOptions
from bushu.tables.options import TableOptions
from bushu.tables.table import as_list
from bushu.tables.write.writing import output_format


def analyze(
    source: Any,
    output: StrPath | None = None,
    *,
    topics: Any = None,
    model: StrPath | Classifier | None = None,
    explain: bool = False,
    measure: str = "complaints",
    by: str | Sequence[str] | None = None,
    date_column: str | None = None,
    rating_column: str | None = None,
    count_all: bool = False,
    report: StrPath | None = None,
    lang: str | None = None,
    ui_lang: str | None = None,
    verbose: bool = True,
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    **table: Unpack[TableOptions],
) -> Analysis:
    """Find what Chinese or Japanese texts complain about, with no labels.

    Each row gains `sentiment`, `confidence`, `flags`, a column `topic_<name>` for each topic, and
    `request`.

    Args:
        source: A DataFrame, a file, or "-" for stdin. Or a list of them, the oldest first.
        output: A file for the rows, "-" for CSV on stdout, or `os.devnull`. They are then streamed,
            and not held as `rows`. A workbook gains the summary as a sheet. For several files, a
            folder.
        topics: The codebook: a file, a DataFrame, or each name with its words. A built-in name with
            no words keeps that topic. By default, the built-in topics and those found in the texts.
        model: A classifier or its file, whose labels become topics too.
        explain: Add the column `evidence`, with each topic's clause and the word that caught it.
        measure: `complaints`, or `mentions` to code answers without taking sides.
        by: One or more columns of products, shops or other groups to compare.
        date_column: For the trend. An obvious one is found by itself.
        rating_column: Stars or satisfaction. An obvious one is found by itself.
        count_all: Also count the rows that are no customer's opinion.
        report: An `.html` or `.xlsx` file for the summary.
        lang: `zh` or `ja`. By default it is told from the text.
        ui_lang: The summary's language: `zh`, `ja` or `en`. By default, the text's.
        verbose: Show progress and the main results on stderr.
        on_event: Called with each `Event`.
        cancel: Set it from another thread to stop with a `BushuError`, and write nothing more.
        **table: `text_column`, `label_column`, `sheet`, `encoding` and `no_header`. The texts of
            several text columns count as one.

    Example:
        >>> analysis = bushu.analyze(reviews, topics={"房间": ["房间", "床"], "price": []})
        >>> list(analysis.rows.columns)[2:]
        ['sentiment', 'confidence', 'flags', 'topic_房间', 'topic_price', 'request']
    """
    given, monitor = tables_given(source, topics), Monitor(verbose, on_event, cancel)
    lang = one_of(lang, ["zh", "ja"], Option("lang"))
    ui_lang = one_of(ui_lang, ["zh", "ja", "en"], Option("ui_lang"))
    counted: Measure = one_of(measure, get_args(Measure), Option("measure")) or "complaints"
    is_stdout, is_dropped = str(output) == "-", str(output) == os.devnull
    path = None if is_stdout or is_dropped else output
    is_folder = path is not None and len(given) > 1
    if path is not None and not is_folder:
        output_format(path)
        check_output(path, [*given, topics, model])
    if report is not None:
        check_suffix(report, REPORT_SUFFIXES)
    settings = Settings(
        RecordOptions(tuple(as_list(by)), date_column, rating_column, lang, count_all),
        None if topics is None else read_codebook(topics, monitor.note),
        None if model is None else _taught(model),
        counted,
        explain,
    )
    with ExitStack() as stack:
        files = sources_of(given, ReadOptions(**table), stack, monitor.note)
        sources, used = list(chain.from_iterable(files)), [topics, model, report]
        paths: list[Path] = []
        if path is not None and is_folder:
            paths = stack.enter_context(outputs.folder_paths(path, [own[0] for own in files], used))
        if report is not None:
            check_output(report, [*given, topics, model, path])
        stack.enter_context(monitor.stage(Message("Analysing")))
        # The products are small. On a busy machine, BLAS's threads make them 5 times slower.
        stack.enter_context(threadpool_limits(1, "blas"))
        job, rows = Job(sources, settings, monitor), None

        @cache
        def summary() -> Summary:
            job.free_memory()
            return summarise(job.tally, counted)

        def sheet() -> NewSheet:
            return summary_sheet(summary(), ui_lang)

        if output is None:
            rows = outputs.held_rows(job, sources)
        elif is_dropped:
            outputs.count_rows(job, sources)
        elif is_folder:
            for sheets, target in zip(files, paths, strict=True):
                outputs.write_rows(job, sheets, target, None, monitor.note)
        else:
            outputs.write_rows(job, sources, path, sheet, monitor.note)
        analysis = Analysis(job.tally, counted, ui_lang, rows, summary())
    if report is not None:
        _write_report(analysis, report, path)
    _tell(summary(), monitor)
    return analysis


def _taught(model: StrPath | Classifier) -> Taught:
    classifier = model if isinstance(model, Classifier) else load(model)
    if len(classifier.labels) > MAX_TOPICS:
        raise BushuError(
            "The model has {count:,} labels, and at most {limit} can become topics.",
            count=len(classifier.labels),
            limit=MAX_TOPICS,
        )
    return Taught(
        classifier.labels,
        lambda texts: (prediction.labels for prediction in classifier.predict(texts)),
        hashlib.sha256(pickle.dumps(classifier)).hexdigest(),
        classifier.encoder.lang,
    )


def _write_report(analysis: Analysis, report: StrPath, written: StrPath | None) -> None:
    try:
        analysis.write_report(report)
    except BushuError as error:
        if written is None:
            raise
        raise BushuError(
            "{fault} The rows were written to {output}.", fault=error.message, output=str(written)
        ) from error


def _tell(summary: Summary, monitor: Monitor) -> None:
    sentences = [*opening(summary), *notes.language_warning(summary)]
    if keeping := list(notes.keeping_topics(summary)):
        sentences += [
            *(notes.coverage(summary) if summary.measure == "complaints" else []),
            *keeping,
        ]
    for sentence in sentences:
        monitor.note(sentence)
