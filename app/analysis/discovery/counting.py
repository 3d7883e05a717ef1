"""What a codebook's reader is shown of each topic, over a whole file."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from bushu.analysis.clauses.reading import read_clauses
from bushu.analysis.clauses.table import NEGATIVE
from bushu.analysis.codebook.topics import Codebook
from bushu.analysis.discovery.suggesting import added_records
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.records.record import Records
from bushu.analysis.summary.masking import masked
from bushu.analysis.summary.quotations import quotation

# An example reads best at about this length.
_GOOD_LENGTHS = {"zh": 14, "ja": 24}
# In characters from that length: what it costs an example to be by a rarer word, to be of the
# less common polarity, or to have another topic too.
_RARER_WORD_COST, _OTHER_POLARITY_COST, _OTHER_TOPIC_COST = 6, 10, 5


class TopicCounts:
    """Add every batch of records. The counts are then those that an analysis gives.

    Args:
        suggested: For some topics, the words whose added texts are counted.
    """

    def __init__(self, codebook: Codebook, suggested: Mapping[str, Sequence[str]]) -> None:
        self._codebook, self._suggested = codebook, suggested
        self.texts = self.uncovered = 0
        self.by_topic, self.added = Counter[str](), Counter[tuple[str, str]]()
        self._examples: dict[str, tuple[int, str]] = {}

    def add(self, records: Records) -> None:
        coded = CodedTexts.of(records, read_clauses(records), self._codebook)
        self.texts += int(coded.is_counted.sum())
        self.uncovered += int(coded.is_uncoded.sum())
        counts = np.bincount(coded.codes.topic, minlength=len(self._codebook))
        self.by_topic.update(dict(zip(self._codebook.places, counts.tolist(), strict=True)))
        self.added.update({k: len(own) for k, own in added_records(coded, self._suggested).items()})
        self._add_examples(coded)

    def example(self, topic: str) -> str:
        return self._examples.get(topic, (0, ""))[1]

    def _add_examples(self, coded: CodedTexts) -> None:
        clauses, mentions = coded.clauses, coded.counted_mentions
        langs, own = coded.records.langs, mentions.clause
        good = np.array([_GOOD_LENGTHS.get(lang, 0) for lang in langs.values], int)
        costs = abs(clauses.end[own] - clauses.start[own] - good[langs.codes[clauses.record[own]]])
        costs += _RARER_WORD_COST * (mentions.word != 0)
        costs += _OTHER_TOPIC_COST * (np.bincount(own, minlength=len(clauses))[own] - 1)
        is_negative = clauses.polarity[own] == NEGATIVE
        for topic in np.unique(mentions.topic).tolist():
            found = np.flatnonzero(mentions.topic == topic)
            is_unusual = is_negative[found] != (is_negative[found].mean() > 0.5)
            totals = costs[found] + _OTHER_POLARITY_COST * is_unusual
            name, clause = self._codebook.topics[topic].name, own[found[totals.argmin()]]
            if name not in self._examples or totals.min() < self._examples[name][0]:
                # What marks a number as private may stand in the clause before.
                text = masked(coded.records.texts[clauses.record[clause]])
                shown = quotation("", 0, text[clauses.start[clause] : clauses.end[clause]]).text
                self._examples[name] = int(totals.min()), shown
