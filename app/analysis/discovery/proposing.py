"""From tables of texts to a codebook for a person to edit."""

import pickle
from collections.abc import Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import IO

from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.codebook.names import built_in_named
from bushu.analysis.codebook.reading import MAX_TOPICS
from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.codebook.writing import CodebookTable
from bushu.analysis.discovery.counting import TopicCounts
from bushu.analysis.discovery.finding import find_topics, free_memory, notes_on_finding
from bushu.analysis.discovery.suggesting import suggest_words
from bushu.analysis.mentions.suitable import suitable_topics
from bushu.analysis.records.reader import RecordOptions
from bushu.analysis.records.record import Records
from bushu.analysis.records.sampling import sample_records
from bushu.analysis.records.sources import Source
from bushu.core.messages import Counted, Message, ignore
from bushu.core.progress import Monitor
from bushu.tables.extending import text_rows
from bushu.tables.table import batches

_BATCH_ROWS, _BATCH_CHARACTERS = 4_000, 400_000
_BYTES_IN_MEMORY = 5_000_000


def propose_codebook(
    sources: Sequence[Source],
    options: RecordOptions,
    table: CodebookTable,
    count: int,
    monitor: Monitor,
) -> None:
    """Add found topics to `table`, and fill in its remarks. Each source is read only once."""
    existing = table.codebook()
    with SpooledTemporaryFile(_BYTES_IN_MEMORY) as spool:
        sample, seen = sample_records(_spooled(sources, options, spool, monitor))
        count = min(count, MAX_TOPICS - len(existing))
        found, suggested = _learn(sample, existing, count)
        free_memory(sample)
        table.add(found)
        codebook, size = table.codebook(), spool.tell()
        counts = TopicCounts(codebook, suggested)
        spool.seek(0)
        while spool.tell() < size:
            counts.add(Records(pickle.load(spool)))
            monitor.progress(spool.tell() / size)
    table.set_remarks(
        {
            name: [
                counts.by_topic[name],
                counts.example(name),
                "、".join(f"{w} ({counts.added[name, w]})" for w in suggested.get(name, ())),
            ]
            for name in codebook.places
        }
    )
    for note in notes_on_finding(len(found), count, len(sample), seen):
        monitor.note(note)
    if len(codebook) and counts.texts:
        monitor.note(
            Message(
                "The codebook covers {covered:,} of {texts} ({share:.0%}).",
                covered=counts.texts - counts.uncovered,
                texts=Counted(counts.texts, "text"),
                share=1 - counts.uncovered / counts.texts,
            )
        )


def _learn(
    sample: Records, existing: Codebook, count: int
) -> tuple[list[Topic], dict[str, list[str]]]:
    """New topics, and words for the existing ones."""
    clauses = read_clauses(sample)
    # A topic that the user has must count the same as before, so it gains no children.
    taken = {built_in_named(topic.name) for topic in existing}
    parents = [name for name in suitable_topics(sample, clauses) if name not in taken]
    found = find_topics(sample, clauses, count, existing, parents, restating=True)
    suggested = suggest_words(sample, clauses, existing)
    return found, {name: [each.word for each in own] for name, own in suggested.items()}


def _spooled(
    sources: Sequence[Source], options: RecordOptions, spool: IO[bytes], monitor: Monitor
) -> Iterator[Records]:
    """Every batch of records. They are kept in `spool` too, since a pipe cannot be read again."""
    reader = None
    for source in sources:
        with source.open(monitor.note) as (table, _):
            # The reader's notes are of dates and ratings, which play no part here.
            reader = source.reader(table, options, ignore, reader)
            for batch in batches(table.rows, _BATCH_ROWS, _BATCH_CHARACTERS):
                monitor.check()
                records = reader.read(text_rows(table, batch))
                if counted := [each for each in records.items if not each.left_out]:
                    pickle.dump(counted, spool)
                yield records
