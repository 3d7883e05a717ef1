"""The codebook for a table that came with none."""

from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.mentions.suitable import suitable_topics
from bushu.analysis.records.record import Records
from bushu.core.messages import Notify


def starting_codebook(sample: Records, clauses: Clauses, notify: Notify) -> Codebook:
    """`sample` is what `sample_records` gives, and `clauses` are its own."""
    return Codebook.built_in(suitable_topics(sample, clauses))
