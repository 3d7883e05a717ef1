"""`bushu.find_topics`: its arguments are checked, and a codebook is proposed."""

import threading
from contextlib import ExitStack
from itertools import chain
from numbers import Integral
from typing import Any, Unpack

from threadpoolctl import threadpool_limits

from bushu.analysis.codebook.reading import MAX_TOPICS, read_codebook
from bushu.analysis.codebook.writing import SUFFIXES, CodebookTable
from bushu.analysis.discovery import DEFAULT_COUNT
from bushu.analysis.discovery.proposing import propose_codebook
from bushu.analysis.records.reader import RecordOptions
from bushu.analysis.records.sources import sources_of
from bushu.api.arguments import one_of, tables_given
from bushu.core.errors import BushuError
from bushu.core.files import StrPath, check_output, check_suffix
from bushu.core.messages import Message, Option
from bushu.core.progress import Listener, Monitor
from bushu.tables import ReadOptions
from bushu.tables.options import TableOptions


def find_topics(
    source: Any,
    output: StrPath | None = None,
    *,
    count: int = DEFAULT_COUNT,
    topics: Any = None,
    count_all: bool = False,
    lang: str | None = None,
    verbose: bool = True,
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    **table: Unpack[TableOptions],
) -> Any:
    """Propose a codebook for Chinese or Japanese texts, as a DataFrame that `analyze` takes.

    A row has a topic's name, its `words`, `except` and `parent`, its number of `texts`, an
    `example`, and for a topic of your own the words that are `suggested`.

    Args:
        source: A DataFrame, a file, or "-" for stdin. Or a list of them.
        output: Also write the codebook there: `.xlsx`, `.csv` or `.tsv`, or "-" for CSV on stdout.
        count: The most topics to find. Few texts give fewer.
        topics: Your codebook, as for `analyze`. Its rows are kept and gain suggested words, and
            the new topics come from the texts that it leaves uncovered.
        count_all: Also read the rows that are no customer's opinion.
        lang: `zh` or `ja`. By default it is told from the text.
        verbose: Show progress and notes on stderr.
        on_event: Called with each `Event`.
        cancel: Set it from another thread to stop with a `BushuError`, and write nothing.
        **table: `text_column`, `label_column`, `sheet`, `encoding` and `no_header`.

    Example:
        >>> codebook = bushu.find_topics(reviews, count=5)
        >>> list(codebook.columns)
        ['topic', 'words', 'except', 'parent', 'texts', 'example', 'suggested']
    """
    import pandas as pd

    given, monitor = tables_given(source, topics), Monitor(verbose, on_event, cancel)
    options = RecordOptions(lang=one_of(lang, ["zh", "ja"], Option("lang")), count_all=count_all)
    # With a codebook of one's own, no new topics and only suggested words is a fair wish.
    least = 1 if topics is None else 0
    if not isinstance(count, Integral) or not least <= count <= MAX_TOPICS:
        raise BushuError(
            "Give {option} a whole number from {least} to {most}, not {given!r}.",
            option=Option("count"),
            least=least,
            most=MAX_TOPICS,
            given=count,
        )
    path = None if str(output) == "-" else output
    if path is not None:
        check_suffix(path, SUFFIXES)
        check_output(path, [*given, topics])
    codebook = CodebookTable()
    if topics is not None:
        codebook = CodebookTable.of(topics, read_codebook(topics, monitor.note))
    with ExitStack() as stack:
        files = sources_of(given, ReadOptions(**table), stack, monitor.note)
        stack.enter_context(monitor.stage(Message("Finding topics")))
        stack.enter_context(threadpool_limits(1, "blas"))
        propose_codebook(list(chain.from_iterable(files)), options, codebook, int(count), monitor)
    if output is not None:
        codebook.write(path, monitor.note)
    rows = [["" if cell is None else cell for cell in row] for row in codebook.rows]
    return pd.DataFrame(rows, columns=codebook.header)
