"""A project's texts in runs. All at once, a step would take twice the memory that they hold."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from bushu.analysis.codebook.topics import Codebook, Topic
from bushu.analysis.mentions.coded import CodedTexts
from bushu.analysis.mentions.matching import Mentions, find_mentions
from bushu.analysis.records.record import Records
from bushu.datasets.text.characters import chunks
from bushu.studio.jobs.packed_clauses import PackedClauses

# A tally samples each batch for its quotations, so it is quicker with fewer of them.
_CHARACTERS_MATCHED, _CHARACTERS_COUNTED = 100_000, 1_500_000


class Batches:
    def __init__(self, records: Records, clauses: PackedClauses) -> None:
        def runs(size: int) -> list[tuple[slice, Records]]:
            spans = chunks(records.texts, size)
            return [(span, Records(records.items[span], records.by)) for span in spans]

        self._clauses = clauses
        self._to_match, self._to_count = runs(_CHARACTERS_MATCHED), runs(_CHARACTERS_COUNTED)

    def of(self, coded: CodedTexts) -> Iterator[tuple[slice, CodedTexts]]:
        """Each batch, with its place among the records."""
        for span, records in self._to_count:
            clauses, own = self._clauses.part(span)
            first, last = np.searchsorted(coded.mentions.clause, [own.start, own.stop])
            clause, topic, word = (column[first:last] for column in coded.mentions)
            said = coded.corrections.items()
            yield span, replace(
                coded, records=records, clauses=clauses,
                mentions=Mentions(clause - own.start, topic, word),
                taught={name: mask[span] for name, mask in coded.taught.items()},
                corrections={at - span.start: c for at, c in said if span.start <= at < span.stop},
            )  # fmt: skip

    def find(self, codebook: Codebook) -> Mentions:
        parts = []
        for span, records in self._to_match if len(codebook) else []:
            clauses, own = self._clauses.part(span)
            found = find_mentions(records, clauses, codebook)
            parts.append(found._replace(clause=found.clause + own.start))
        return Mentions.concatenate(parts)

    def rematched(self, old: CodedTexts, codebook: Codebook) -> CodedTexts:
        """No topic bears on another's mentions, so only those that have changed are sought."""
        unclaimed = {_rule(topic): at for at, topic in enumerate(old.codebook)}
        moved, changed = np.full(len(old.codebook), -1), []
        for at, topic in enumerate(codebook):
            if (earlier := unclaimed.pop(_rule(topic), None)) is None:
                changed.append(at)
            else:
                moved[earlier] = at
        kept = old.mentions._replace(topic=moved[old.mentions.topic])
        kept = kept.take(kept.topic >= 0)
        new = self.find(
            Codebook(tuple(codebook.topics[at]._replace(parent=None) for at in changed))
        )
        both = Mentions.concatenate(
            [kept, new._replace(topic=np.array(changed, np.int64)[new.topic])]
        )
        del kept, new
        return CodedTexts(old.records, old.clauses, codebook, both.in_order())


def _rule(topic: Topic) -> Hashable:
    """With the words in their order, since a mention has its word's number."""
    return topic.kind == "built_in" and topic.name, topic.words, topic.exceptions
