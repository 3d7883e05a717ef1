"""Which built-in topics suit a file. A foreign one would catch only what it mistakes."""

from bushu.analysis.clauses.table import Clauses
from bushu.analysis.codebook.names import BUILT_IN
from bushu.analysis.records.record import Records

_FEWEST_CLAUSES = 30


def suitable_topics(records: Records, clauses: Clauses) -> list[str]:
    """A topic is foreign where the model gives it often, and its listed words seldom agree."""
    given = clauses.topic_margins > 0
    counts, agreeing = given.sum(axis=0), (given & (clauses.topic_words >= 0)).sum(axis=0)
    return [
        topic
        for topic, count, agreed in zip(BUILT_IN, counts, agreeing, strict=True)
        if count < _FEWEST_CLAUSES or 2 * agreed >= count
    ]
