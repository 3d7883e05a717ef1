"""The codebook for a table that came with none."""

from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.discovery.finding import FEW_TOPICS, find_topics, free_memory, notes_on_finding
from bushu.analysis.mentions.suitable import suitable_topics
from bushu.analysis.records.record import Records
from bushu.core.messages import Notify


def starting_codebook(sample: Records, clauses: Clauses, notify: Notify) -> Codebook:
    """The built-in topics that suit the texts, and those found in them.

    `sample` is what `sample_records` gives, and `clauses` are its own.
    """
    built_in = suitable_topics(sample, clauses)
    found = find_topics(sample, clauses, parents=built_in)
    free_memory(sample)
    for note in notes_on_finding(len(found), FEW_TOPICS, len(sample), len(sample)):
        notify(note)
    return Codebook((*Codebook.built_in(built_in), *found))
